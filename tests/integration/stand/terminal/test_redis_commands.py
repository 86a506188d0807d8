import pytest
import redis

from stand.console.terminal.redis_acl import USER
from stand.faults.commands import split_redis_command
from stand.faults.servers import PASSWORD

DENIED_BY_ACL = [
    "REPLICAOF 127.0.0.1 {port}",
    "SLAVEOF 127.0.0.1 {port}",
    "MIGRATE 127.0.0.1 {port} cart:1 0 100",
    "SAVE",
    "BGSAVE",
    "BGREWRITEAOF",
    "CONFIG REWRITE",
    "CONFIG SET appendonly yes",
    "CONFIG SET maxmemory 64mb appendonly yes",
    "CONFIG SET maxmemory 2gb",
    "CONFIG SET maxmemory 0",
    "CONFIG SET requirepass secret",
    "SHUTDOWN ABORT",
    "EVAL 'return 1' 0",
    "FUNCTION LIST",
    "MODULE LIST",
    "MONITOR",
    "SYNC",
    "SUBSCRIBE channel",
    "BLPOP list 1",
    "CLIENT PAUSE 1",
    "MULTI",
    "SETRANGE large 1000000 x",
    "ACL SETUSER intruder",
    "ACL SETUSER default -get",
    f"ACL SETUSER {USER} +set",
    f"ACL SETUSER {USER} -get",
    "ACL SETUSER service -get +@all",
    "ACL SETUSER service nopass",
    "ACL SETUSER service '-get (+@all ~*)'",
    "ACL DELUSER service",
]
# Redis allows the first three to every user, and denies the others unless it is configured to.
DENIED_BY_CONSOLE = [
    "AUTH default any",
    "HELLO 2 AUTH default any",
    "RESET",
    "CONFIG SET dir {directory}",
    "MODULE LOAD {directory}/secret",
    "DEBUG SLEEP 0",
]


async def test_a_command_outside_the_allowlist_changes_nothing(
    stand, terminal, directory, listener_port
):
    def read_state():
        last_save = stand.redis.lastsave()
        return (
            stand.redis.config_get(),
            stand.redis.acl_list(),
            stand.redis.keys("large"),
            last_save,
        )

    stand.redis.hset("cart:1", "1", "1")
    stand.redis.acl_setuser("service", enabled=True, commands=["+get"])
    await terminal.run_script("PING", "redis")
    state_before = read_state()
    for command in (*DENIED_BY_ACL, *DENIED_BY_CONSOLE):
        command = command.format(directory=directory, port=listener_port)
        message = (await terminal.get_error(command, "redis"))["message"]
        assert any(text in message for text in ("not allow", "accepts only", "needs an")), command
    with redis.Redis(port=stand.folder.get_port("redis"), username=USER, password=PASSWORD) as user:
        for command in DENIED_BY_ACL:
            with pytest.raises(redis.exceptions.NoPermissionError):
                user.execute_command(*split_redis_command(command.format(port=listener_port)))
    assert read_state() == state_before
    stand.redis.acl_deluser("service")


async def test_replies_are_shown_as_in_redis_cli(stand, terminal):
    stand.redis.hset("my key", "поле", b"\xff")
    results = await terminal.runner.run_script(
        "redis",
        """acl whoami
        stand redis-cli HSCAN "my key" 0
        GET missing
        GET 'my key'
        PING""",
    )
    assert [[line for (line,) in result.rows] for result in results] == [
        [USER],
        ["1) 0", "2) 1) поле", r"   2) \xff"],
        ["(nil)"],
        [],
    ]
    assert "WRONGTYPE" in results[-1].error["message"]
    assert "unclosed quote" in (await terminal.get_error("GET 'key", "redis"))["message"]


async def test_a_large_value_is_listed_but_not_received(stand, terminal):
    stand.redis.mset({f"small:{index}": 1 for index in range(1500)} | {"large": "x" * 2**21})
    assert (await terminal.run_script("--bigkeys", "redis")).rows[0][0] == "large"
    assert "output exceeds" in (await terminal.get_error("GET large", "redis"))["message"]
    await terminal.run_script("UNLINK large", "redis")
    assert not stand.redis.exists("large")

import asyncio

import pytest

from shop.domain.errors import RedisUnavailableError
from shop.storage.redis import MAX_CONNECTIONS
from tests.support.helpers import yield_to_event_loop


async def test_a_late_reply_is_not_returned_to_the_next_command(redis, shared_stand):
    with pytest.raises(RedisUnavailableError):
        await redis.execute_command("BLPOP", "late", 30)
    next_command = asyncio.create_task(redis.execute_command("ECHO", "expected"))
    await asyncio.sleep(0)
    shared_stand.redis.rpush("late", "late reply")
    assert await next_command == b"expected"


async def collect_connection_ids(redis):
    return set(await asyncio.gather(*(redis.execute_command("CLIENT", "ID") for _ in range(300))))


async def test_a_burst_shares_a_bounded_number_of_connections(redis):
    assert len(await collect_connection_ids(redis)) == MAX_CONNECTIONS


async def test_cancelled_commands_leak_no_connection(redis, random):
    commands = []
    for _ in range(500):
        commands.append(asyncio.create_task(redis.execute_command("ECHO", "cancelled")))
        await yield_to_event_loop(random.randint(0, 1))
        random.choice(commands[-8:]).cancel()
    await asyncio.wait(commands)
    assert len(await collect_connection_ids(redis)) == MAX_CONNECTIONS


async def test_a_connection_that_the_server_closed_is_reopened(redis, shared_stand):
    client_id = await redis.execute_command("CLIENT", "ID")
    await asyncio.to_thread(shared_stand.redis.client_kill_filter, client_id)
    await asyncio.sleep(0.05)  # the event loop must read the end of the stream
    assert await redis.execute_command("ECHO", "Товар") == "Товар".encode()


async def test_a_script_is_loaded_again_after_script_flush(redis, shared_stand):
    echo_argument = redis.register_script("ECHO", "return ARGV[1]")
    assert await echo_argument([], "first") == b"first"
    shared_stand.redis.script_flush()
    assert await echo_argument([], "second") == b"second"

"""What the console's Redis user may run."""

import re

from stand.console.terminal.results import StatementError
from stand.faults.servers import PASSWORD
from stand.i18n import _

USER = "stand_console"
# None of them adds data, blocks, runs a script, opens a file or connects to another server.
COMMANDS = """
    ping time info dbsize scan keys exists type ttl pttl object|encoding object|idletime
    get getrange strlen hget hgetall hlen hscan llen lrange scard smembers zcard zrange zscore
    del unlink hdel expire flushdb flushall
    slowlog|get slowlog|len slowlog|reset latency|latest latency|doctor
    memory|usage memory|stats memory|doctor memory|purge
    client|list client|kill config|get acl|whoami acl|users acl|list acl|getuser acl|log
""".split()  # noqa: SIM905
SET_UP_USER = [
    *("ACL", "SETUSER", USER, "reset", "on", f">{PASSWORD}", "allkeys"),
    *(f"+{command}" for command in COMMANDS),
]

MAX_MEMORY_BYTES = 2**30
UNIT_BYTES = {"": 1, "k": 10**3, "kb": 2**10, "m": 10**6, "mb": 2**20, "g": 10**9, "gb": 2**30}
REDUCING_RULE = re.compile(r"off|nocommands|resetkeys|-@?[a-z|-]+", re.IGNORECASE | re.ASCII)


def check_command(words: list[str]) -> None:
    """The ACL is not enough: it never denies AUTH, HELLO and RESET, which change the user."""
    name = words[0].lower()
    if name not in COMMANDS and "|".join(words[:2]).lower() not in COMMANDS:
        allowed = [command.upper().replace("|", " ") for command in COMMANDS]
        raise StatementError(
            _("the console does not allow this command"),
            hint=_(
                "Allowed: {commands}.",
                commands=", ".join([*allowed, "CONFIG SET", "ACL SETUSER", "--bigkeys"]),
            ),
        )


def check_config_change(arguments: list[str]) -> None:
    """An ACL cannot restrict arguments, so the console checks those of CONFIG SET."""
    match [argument.lower() for argument in arguments]:
        case ["maxmemory-policy", _policy]:
            return
        case ["maxmemory", value] if size := re.fullmatch(r"([0-9]{1,12})([kmg]b?|)", value):
            if 0 < int(size[1]) * UNIT_BYTES[size[2]] <= MAX_MEMORY_BYTES:
                return
    raise StatementError(
        _("CONFIG SET accepts only maxmemory, above 0 and at most 1gb, or maxmemory-policy")
    )


def check_acl_change(arguments: list[str], users: list[str]) -> None:
    """ACL SETUSER may only take permissions away, and not from the shop or the console."""
    other_users = sorted(set(users) - {"default", USER})
    if not arguments or arguments[0] not in other_users:
        message = _("ACL SETUSER needs an existing user other than default and {user}")
        raise StatementError(message.format(user=USER))
    if not all(map(REDUCING_RULE.fullmatch, arguments[1:])):
        raise StatementError(
            _("ACL SETUSER accepts only -COMMAND, -@CATEGORY, nocommands, resetkeys and off")
        )

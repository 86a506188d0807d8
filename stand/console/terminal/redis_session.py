"""One script of Redis commands, on a connection of the restricted user."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Any, Self

import hiredis

from stand.console.terminal import redis_acl
from stand.console.terminal.output_limit import OutputLimit
from stand.console.terminal.results import StatementError, StatementResult
from stand.faults.commands import split_redis_command
from stand.faults.servers import PASSWORD
from stand.i18n import _

BIG_KEY_COUNT = 50
MAX_SAMPLED_KEY_COUNT = 3000  # their names must fit in the OutputLimit
CHUNK_BYTES = 2**16


class RedisConnection:
    """It uses redis-py's parser directly, because its client buffers a reply of any size."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer, self._limit = reader, writer, OutputLimit()
        self._parser = hiredis.Reader(encoding="utf-8", errors="backslashreplace")

    @classmethod
    async def connect(cls, address: str) -> Self:
        host, _separator, port = address.rpartition(":")
        return cls(*await asyncio.open_connection(host, int(port)))

    async def execute_commands(self, *commands: list[str]) -> list[Any]:
        """One round trip. Raises StatementError at the first error."""
        # The stub of pack_command declares a tuple of one item.
        packed = (hiredis.pack_command(tuple(words)) for words in commands)  # type: ignore[arg-type]
        self._writer.write(b"".join(packed))
        return [await self._read_reply() for _command in commands]

    def close(self) -> None:
        self._writer.close()

    async def _read_reply(self) -> Any:
        while (reply := self._parser.gets()) is False:
            if not (chunk := await self._reader.read(CHUNK_BYTES)):
                raise EOFError
            self._limit.count_bytes(len(chunk))
            self._parser.feed(chunk)
        if isinstance(reply, hiredis.ReplyError):
            raise StatementError(str(reply))
        return reply


class RedisSession:
    def __init__(self, default_user: RedisConnection, user: RedisConnection) -> None:
        self._default_user, self._user = default_user, user

    async def run_statement(self, result: StatementResult) -> None:
        try:
            words = split_redis_command(result.statement)
        except ValueError:
            raise StatementError(_("the command has an unclosed quote or escape")) from None
        connection = self._default_user
        match [word.lower() for word in words[:2]]:
            case ["--bigkeys" | "--memkeys"]:
                await self._list_big_keys(result)
                return
            case ["config", "set"]:
                redis_acl.check_config_change(words[2:])
            case ["acl", "setuser"]:
                [users] = await self._user.execute_commands(["ACL", "USERS"])
                redis_acl.check_acl_change(words[2:], users)
            case _:
                redis_acl.check_command(words)
                connection = self._user
        [reply] = await connection.execute_commands(words)
        for line in format_reply(reply):
            result.add_row([line])

    async def _list_big_keys(self, result: StatementResult) -> None:
        """As `redis-cli --memkeys`, which is a loop in the client and not a command."""
        sizes: dict[str, int] = {}
        cursor = ""
        while cursor != "0" and len(sizes) < MAX_SAMPLED_KEY_COUNT:
            scan = ["SCAN", cursor or "0", "COUNT", "1000"]
            [(cursor, keys)] = await self._user.execute_commands(scan)
            replies = await self._user.execute_commands(*(["MEMORY", "USAGE", key] for key in keys))
            sizes |= {key: size or 0 for key, size in zip(keys, replies, strict=True)}
        if cursor != "0":
            result.notices.append(_("Only {count} of the keys were measured.", count=len(sizes)))
        result.columns = ["key", "bytes"]
        for key in sorted(sizes, key=sizes.__getitem__, reverse=True)[:BIG_KEY_COUNT]:
            result.add_row([key, str(sizes[key])])


@asynccontextmanager
async def open_redis_session(address: str) -> AsyncIterator[RedisSession]:
    """Redis keeps no ACL through a restart, so the user is set up for each script."""
    with (
        closing(await RedisConnection.connect(address)) as default_user,
        closing(await RedisConnection.connect(address)) as user,
    ):
        set_name = ["CLIENT", "SETNAME", "console"]
        await default_user.execute_commands(set_name)
        await user.execute_commands(
            set_name, redis_acl.SET_UP_USER, ["AUTH", redis_acl.USER, PASSWORD]
        )
        yield RedisSession(default_user, user)


def format_reply(reply: Any) -> list[str]:
    """The lines of a reply, numbered and indented as redis-cli does."""
    if not isinstance(reply, list):
        return ["(nil)"] if reply is None else str(reply).splitlines() or ['""']
    lines = []
    for number, item in enumerate(reply, 1):
        label = f"{number}) "
        for index, line in enumerate(format_reply(item)):
            lines.append((" " * len(label) if index else label) + line)
    return lines or ["(empty array)"]

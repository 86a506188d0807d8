"""Sessions. A session is a random token that Redis maps to a user id until it expires."""

import secrets
from collections.abc import Sequence

from shop.storage.redis import RedisClient

TOKEN_BYTE_COUNT = 32  # 64 hexadecimal characters

# ARGV: the TTL, then the user id of each key.
CREATE_SESSIONS = """
    for i, key in ipairs(KEYS) do redis.call('SET', key, ARGV[i + 1], 'EX', ARGV[1]) end
"""


class SessionRepository:
    def __init__(self, redis: RedisClient) -> None:
        self._redis = redis
        self._create_sessions = redis.register_script("SET", CREATE_SESSIONS)

    @property
    def is_reachable(self) -> bool:
        return self._redis.is_reachable

    async def create_sessions(self, user_ids: Sequence[int], ttl_seconds: int) -> list[str]:
        """Return one token for each of `user_ids`."""
        tokens = [secrets.token_hex(TOKEN_BYTE_COUNT) for _ in user_ids]
        await self._create_sessions([_get_key(token) for token in tokens], ttl_seconds, *user_ids)
        return tokens

    async def get_user_id(self, token: str) -> int | None:
        value = await self._redis.execute_command("GET", _get_key(token))
        return int(value) if value and value.isdigit() else None


def _get_key(token: str) -> str:
    return f"session:{token}"

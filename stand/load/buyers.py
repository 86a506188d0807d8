"""The seeded buyers: their sessions, and their assignment to visits."""

import asyncio
from collections import deque
from contextlib import suppress
from random import Random

from stand.client import StandClient
from stand.errors import StandError
from stand.load.stream import BUYERS, Stream, get_shard

ANONYMOUS = 0


class SessionStore:
    def __init__(self, client: StandClient) -> None:
        self.tokens: dict[int, str] = {}
        self._client = client
        self._renewal_lock = asyncio.Lock()

    async def issue_tokens(self) -> None:
        body = {"first": 1, "count": BUYERS}
        sessions = await self._client.request_json("shop", "POST", "/admin/lab/sessions", body)
        self.tokens = {session["user_id"]: session["token"] for session in sessions}

    async def renew_token(self, buyer: int, rejected_token: str) -> bool:
        """Return whether `buyer` has a new token.

        After Redis has lost the sessions, the first visit that gets a 401 renews all of them.
        """
        async with self._renewal_lock:
            if self.tokens[buyer] == rejected_token:
                with suppress(StandError):
                    await self.issue_tokens()
        return self.tokens[buyer] != rejected_token


class BuyerPool:
    """Assigns buyers round-robin, so that no two visits in flight use the same cart."""

    def __init__(self, random: Random) -> None:
        self.shards = 1
        self._random = random
        self._queues: dict[range, deque[int]] = {}
        self._carts_in_use: set[int] = set()
        self._used_buyers: set[int] = set()

    def acquire_buyer(self, stream: Stream, random: Random) -> int | None:
        """Return None if no buyer that matches `stream` is free."""
        buyer_ids = stream.buyer_ids
        if not buyer_ids:
            return ANONYMOUS
        if buyer_ids not in self._queues:
            self._queues[buyer_ids] = deque(buyer_ids)
            # A random start makes concurrent runs with different seeds seldom share a buyer.
            self._queues[buyer_ids].rotate(self._random.randrange(len(buyer_ids)))
        queue, uses_cart = self._queues[buyer_ids], stream.uses_cart
        is_hot = bool(stream.hot_shard) and random.random() < stream.hot_shard_share
        for _ in buyer_ids:
            buyer = queue[0]
            queue.rotate(-1)
            if uses_cart and buyer in self._carts_in_use:
                continue
            if stream.buyers == "new" and buyer in self._used_buyers:
                continue
            if stream.hot_shard and is_hot != (get_shard(buyer, self.shards) == stream.hot_shard):
                continue
            self._used_buyers.add(buyer)
            if uses_cart:
                self._carts_in_use.add(buyer)
            return buyer
        return None

    def release_buyer(self, stream: Stream, buyer: int) -> None:
        if stream.uses_cart:
            self._carts_in_use.discard(buyer)

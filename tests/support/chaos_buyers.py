"""Buyers who keep ordering, and retry with the same key, whatever happens to the stand."""

import asyncio
import random
import threading
from collections import Counter

import aiohttp

from tests.support import wait_until

NO_RESPONSE_ERRORS = (aiohttp.ClientError, TimeoutError)


class ChaosBuyers:
    """The buyers pause while `order_limit` or more orders have been accepted."""

    def __init__(self, stand, size, seed):
        self.order_limit = 0
        self.accepted = {}  # order id: 201 or 202
        self.status_counts = Counter()
        self._url, self._seed, self._stopping = stand.get_url("shop"), seed, False
        self._sessions = stand.shop.post("/admin/lab/sessions", json={"count": size}).json()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._run_buyers()), daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping = True
        self._thread.join()

    def wait_for_accepted(self, orders):
        wait_until(lambda: len(self.accepted) >= orders, seconds=120, pause=0.005)

    async def _run_buyers(self):
        await asyncio.gather(*(self._run_buyer(**session) for session in self._sessions))

    async def _run_buyer(self, user_id, token):
        rng = random.Random(f"{self._seed} {user_id}")
        async with aiohttp.ClientSession(
            self._url,
            headers={"Authorization": f"Bearer {token}"},
            timeout=aiohttp.ClientTimeout(30),
        ) as http:
            while not self._stopping:
                if len(self.accepted) >= self.order_limit:
                    await asyncio.sleep(0.05)
                    continue
                item = {"product_id": rng.randint(1, 2000), "qty": rng.randint(1, 3)}
                if (await self._post(http, "/api/cart/items", json=item))[0] in (200, 201):
                    await self._place_order(http, f"{self._seed}-{user_id}-{rng.getrandbits(64)}")

    async def _place_order(self, http, key):
        while not self._stopping:
            status, body = await self._post(http, "/api/orders", headers={"Idempotency-Key": key})
            self.status_counts[status] += 1
            if status in (201, 202):
                self.accepted[body["id"]] = status
            if status in (201, 202, 400, 402):
                return

    async def _post(self, http, path, **request):
        try:
            async with http.post(path, **request) as response:
                status, body = response.status, await response.json()
        except NO_RESPONSE_ERRORS:
            status, body = "none", None
        if status not in (200, 201, 202):
            await asyncio.sleep(0.3)
        return status, body

    def check_against(self, audit):
        """Compare the responses with the stored orders. Call after the audit has balanced."""
        orders = audit.get_order_statuses()
        assert self.accepted.keys() <= orders.keys()
        assert {orders[id] for id, status in self.accepted.items() if status == 201} <= {"paid"}
        assert 500 not in self.status_counts

"""Many concurrent buyers, without a thread for each."""

import asyncio
from contextlib import asynccontextmanager

import aiohttp


class AsyncBuyer:
    def __init__(self, session, user_id, token):
        self._session, self.user_id = session, user_id
        self._headers = {"Authorization": f"Bearer {token}"}

    async def place_order(self):
        async with self._session.post("/api/orders", headers=self._headers) as response:
            await response.read()
            return response.status


@asynccontextmanager
async def create_concurrent_buyers(stand, count, product_id=None):
    """Each has one item in the cart: this product, or one of their own."""
    sessions = stand.shop.post("/admin/lab/sessions", json={"count": count}).json()
    with stand.redis.pipeline() as carts:
        for entry in sessions:
            carts.hset(f"cart:{entry['user_id']}", product_id or entry["user_id"], 1)
        await asyncio.to_thread(carts.execute)
    async with aiohttp.ClientSession(
        stand.get_url("shop"), connector=aiohttp.TCPConnector(limit=0)
    ) as session:
        yield [AsyncBuyer(session, **entry) for entry in sessions]

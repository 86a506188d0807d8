"""Admin routes for the actions of drills. Each does one thing; none accepts raw SQL."""

from decimal import Decimal
from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from servicekit.http.responses import JSONResponse
from shop.api.abandoned_requests import AbandonedRequests
from shop.api.input_types import BigInt
from shop.domain.buyers import SEEDED_USER_IDS
from shop.storage import products
from shop.storage.carts import CartRepository
from shop.storage.database import Database
from shop.storage.product_cache import ProductCache
from shop.storage.redis import RedisClient
from shop.storage.sessions import SessionRepository

SESSION_TTL_SECONDS = 7200  # longer than any load run


class BuyerRange(BaseModel):
    first: Annotated[int, Field(ge=SEEDED_USER_IDS[0], le=SEEDED_USER_IDS[-1])] = SEEDED_USER_IDS[0]
    count: Annotated[int, Field(ge=1, le=len(SEEDED_USER_IDS))] = len(SEEDED_USER_IDS)


class PriceChange(BaseModel):
    product_id: BigInt
    price: Annotated[Decimal, Field(ge=0, le=1_000_000, decimal_places=2)]


def add_lab_routes(
    router: APIRouter,
    *,
    database: Database,
    redis: RedisClient,
    sessions: SessionRepository,
    carts: CartRepository,
    product_cache: ProductCache,
    abandoned_requests: AbandonedRequests,
) -> None:
    @router.post("/lab/sessions")
    async def create_sessions(buyers: BuyerRange) -> Response:
        """Log in seeded buyers without bcrypt."""
        user_ids = SEEDED_USER_IDS[buyers.first - 1 :][: buyers.count]
        tokens = await sessions.create_sessions(user_ids, SESSION_TTL_SECONDS)
        pairs = zip(user_ids, tokens, strict=True)
        return JSONResponse([{"user_id": user_id, "token": token} for user_id, token in pairs])

    @router.post("/lab/empty-carts")
    async def empty_seeded_carts() -> Response:
        return JSONResponse({"emptied": await carts.delete_carts(SEEDED_USER_IDS)})

    @router.post("/lab/flush-redis")
    async def flush_redis() -> Response:
        await redis.execute_command("FLUSHALL")
        return JSONResponse({"status": "flushed"})

    @router.post("/lab/drop-cards")
    async def drop_cached_cards() -> Response:
        await product_cache.invalidate_all_cards()
        return JSONResponse({"status": "dropped"})

    @router.post("/lab/cancel-abandoned")
    async def cancel_abandoned_requests() -> Response:
        """Cancel the GET requests whose client has disconnected, in every worker."""
        abandoned_requests.cancel_in_all_workers()
        return JSONResponse({"status": "cancelled"})

    @router.get("/lab/price")
    async def get_price(product_id: BigInt) -> Response:
        """Read the price from PostgreSQL, bypassing the cache."""
        async with database.acquire_connection() as connection:
            return JSONResponse({"price": await products.get_price(connection, product_id)})

    @router.post("/lab/price")
    async def change_price(change: PriceChange) -> Response:
        """Change the price in PostgreSQL without invalidating the cached card."""
        async with database.acquire_connection() as connection:
            old_price = await products.set_price(connection, change.product_id, change.price)
        return JSONResponse({"old_price": old_price})

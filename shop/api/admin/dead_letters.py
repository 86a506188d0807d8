"""Admin routes for the jobs that failed permanently."""

from fastapi import APIRouter, Response
from pydantic import BaseModel

from servicekit.http.responses import JSONResponse
from shop.api.input_types import BigInt
from shop.storage import jobs
from shop.storage.database import Database


class ReplayRequest(BaseModel):
    ids: list[BigInt] | None = None


def add_dead_letter_routes(router: APIRouter, database: Database) -> None:
    @router.get("/lab/dead-letters")
    async def list_dead_letters() -> Response:
        async with database.acquire_connection() as connection:
            return JSONResponse(await jobs.list_dead_letters(connection))

    @router.post("/lab/dead-letters/replay")
    async def replay_dead_letters(body: ReplayRequest) -> Response:
        """Requeue the dead letters in `ids`, or all of them."""
        async with database.acquire_connection() as connection:
            return JSONResponse({"replayed": await jobs.replay_dead_letters(connection, body.ids)})

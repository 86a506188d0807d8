"""Admin routes for the journal, where an experiment records what it must undo."""

import json
from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException, Response

from servicekit.http.responses import JSONResponse
from shop.storage.journal import JournalRepository


def add_journal_routes(router: APIRouter, journal: JournalRepository) -> None:
    @router.get("/lab/journal")
    async def read_journal() -> Response:
        """Return the stored object, or `{}` if there is none."""
        return JSONResponse((await journal.read_document()).encode())

    @router.put("/lab/journal", status_code=204)
    async def write_journal(document: Annotated[dict[str, Any], Body()]) -> None:
        try:
            text = json.dumps(document, allow_nan=False)
        except ValueError:
            raise HTTPException(422, "the journal must not contain NaN or Infinity") from None
        await journal.write_document(text)

    @router.delete("/lab/journal", status_code=204)
    async def delete_journal() -> None:
        await journal.delete_document()

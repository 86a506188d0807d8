"""The lock that allows one experiment at a time. It expires, so a killed drill releases it."""

import json
import time
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, Field

from servicekit.config.shared_file import SharedFile
from servicekit.http.responses import JSONResponse

LOCK_TTL_SECONDS = 10


class LockRequest(BaseModel):
    holder: Annotated[str, Field(min_length=1, max_length=200)]
    purpose: Annotated[str, Field(max_length=200)]


def add_lock_routes(router: APIRouter, path: Path) -> None:
    lock_file = SharedFile(path)

    @router.get("/lab/lock")
    async def get_lock() -> Response:
        """Return the purpose and expiry time of the lock, or `{}` if it is free."""
        lock = json.loads(lock_file.read_text())
        if lock.get("until", 0) <= time.time():
            return JSONResponse({})
        return JSONResponse({"purpose": lock["purpose"], "expires_at": lock["until"]})

    @router.put("/lab/lock")
    async def acquire_or_renew_lock(body: LockRequest) -> Response:
        with lock_file.edit_document() as lock:
            if lock.get("until", 0) > time.time() and lock["holder"] != body.holder:
                raise HTTPException(409, f"the stand is busy with {lock['purpose']}")
            lock.update(body.model_dump(), until=time.time() + LOCK_TTL_SECONDS)
        return JSONResponse({"seconds": LOCK_TTL_SECONDS})

    @router.delete("/lab/lock")
    async def release_lock(holder: str) -> Response:
        with lock_file.edit_document() as lock:
            if is_holder := lock.get("holder") == holder:
                lock["until"] = 0
        return JSONResponse({"released": is_holder})

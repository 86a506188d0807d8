"""The admin routes of the history, and the query parameters that describe a change."""

from dataclasses import asdict
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, Query, Response
from pydantic import BaseModel, Field

from servicekit.history.model import (
    MAX_NOTE_LENGTH,
    MAX_ORIGIN_LENGTH,
    ChangeSource,
    Difference,
    RecordMode,
)
from servicekit.history.recorder import HistoryRecorder
from servicekit.http.responses import JSONResponse

Version = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.+@%-]+$", max_length=80)]


class DeployDifference(BaseModel):
    key: Literal["version", "canary"]
    old: Version
    new: Version


DeployDiff = Annotated[list[DeployDifference], Body(min_length=1, max_length=2)]


async def _parse_source(
    origin: Annotated[str, Query(min_length=1, max_length=MAX_ORIGIN_LENGTH)] = "api",
    note: Annotated[str, Query(max_length=MAX_NOTE_LENGTH)] = "",
    reverts: Annotated[int | None, Query(ge=1, lt=2**31)] = None,
    record: RecordMode = "all",
) -> ChangeSource:
    return ChangeSource(origin, note, reverts, record)


SourceParameters = Annotated[ChangeSource, Depends(_parse_source)]


def add_history_routes(admin_router: APIRouter, recorder: HistoryRecorder) -> None:
    @admin_router.get("/history")
    async def list_history(since: Annotated[float, Query(allow_inf_nan=False)] = 0) -> Response:
        """Deploys and configuration changes from the Unix time `since` on, oldest first."""
        return JSONResponse([asdict(entry) for entry in recorder.store.list_entries(since)])

    @admin_router.post("/history", status_code=204)
    async def record_deploy(diff: DeployDiff, source: SourceParameters) -> None:
        """Record a deploy that was made. A service records its configuration changes itself."""
        if source.record != "none":
            recorder.record_deploy(source, [Difference(**dict(each)) for each in diff])

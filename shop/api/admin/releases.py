"""Admin routes that list the releases and start a rollout, and the canary's metrics."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, cast

import httpx
from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field

from servicekit.http.client import create_http_client
from servicekit.http.responses import JSONResponse
from shop.rollout import catalog
from shop.rollout.master import WAKE_SIGNAL
from shop.rollout.state import MASTER_PID_VARIABLE, Deployment, StatusFile

MAX_PREVIOUS_COUNT = 50
CANARY_SCRAPE_TIMEOUT_SECONDS = 2

Version = Annotated[str, Field(max_length=40)]


class CanaryTarget(BaseModel):
    version: Version
    percent: Annotated[int, Field(ge=0, le=100)]


class RolloutRequest(BaseModel):
    revision: Annotated[int, Field(description="From the status that this request is based on.")]
    stable: Version
    previous: list[Version] = []
    canary: CanaryTarget | None = None


def add_release_routes(router: APIRouter, status_file: StatusFile) -> None:
    @router.get("/releases")
    async def list_releases() -> Response:
        """Oldest first."""
        with _reject_release_errors():
            releases = list(map(catalog.load_release, catalog.list_versions()))
        return JSONResponse(
            [{"version": r.version, "based_on": r.based_on, "notes": r.notes} for r in releases]
        )

    @router.get("/releases/diff")
    async def get_diff(version: Version, base: Version | None = None) -> Response:
        """By default, `base` is the release that `version` is based on."""
        with _reject_release_errors():
            base = base or catalog.load_release(version).based_on or version
            diff = catalog.build_diff(base, version)
        return JSONResponse({"version": version, "base": base, "diff": diff})

    @router.get("/rollout")
    async def get_rollout_status() -> Response:
        return JSONResponse(status_file.read_status())

    @router.put("/rollout", status_code=202)
    async def start_rollout(body: RolloutRequest) -> Response:
        """The rollout has ended when `target` is null again. It failed if `error` is not empty."""
        if MASTER_PID_VARIABLE not in os.environ:
            raise HTTPException(409, "only a shop started by `python -m shop` can run a release")
        with _reject_release_errors():
            catalog.build_sources(body.stable)
            if body.canary:
                catalog.build_sources(body.canary.version)
        target = cast(Deployment, body.model_dump(exclude={"revision"}))
        del target["previous"][:-MAX_PREVIOUS_COUNT]
        with status_file.edit_status() as status:
            if status["target"] or status["revision"] != body.revision:
                raise HTTPException(
                    409, "another rollout is in progress; see `stand release status`"
                )
            status["target"], status["revision"], status["error"] = target, body.revision + 1, ""
        os.kill(int(os.environ[MASTER_PID_VARIABLE]), WAKE_SIGNAL)
        return JSONResponse(status, 202)


def create_canary_metrics_router(status_file: StatusFile) -> APIRouter:
    router = APIRouter(tags=["health"])

    @router.get("/metrics/canary", response_class=Response)
    async def get_canary_metrics(request: Request) -> Response:
        """The canary's /metrics, at a fixed address. Empty while there is no canary."""
        if not (port := status_file.read_status()["canary_port"]):
            return Response(media_type="text/plain")
        with suppress(httpx.TransportError, TimeoutError):
            async with (
                create_http_client() as client,
                asyncio.timeout(CANARY_SCRAPE_TIMEOUT_SECONDS),
            ):
                headers = {"Accept": request.headers.get("accept", "")}
                response = await client.get(f"http://127.0.0.1:{port}/metrics", headers=headers)
            return Response(response.content, media_type=response.headers["content-type"])
        raise HTTPException(502, "the canary does not respond")

    return router


@contextmanager
def _reject_release_errors() -> Iterator[None]:
    try:
        yield
    except catalog.ReleaseError as error:
        raise HTTPException(422, str(error)) from None

"""The routes that `stand class` and the scoreboard call. They are for the instructor only."""

from typing import Any

import msgspec
from fastapi import APIRouter

from stand.console.controller import ConsoleController
from stand.console.result_archive import ResultArchive


def add_class_routes(
    router: APIRouter, controller: ConsoleController, archive: ResultArchive
) -> None:
    @router.get("/class/progress")
    async def get_team_progress() -> Any:
        return msgspec.to_builtins(archive.get_progress())

    @router.get("/class/results")
    async def list_results() -> list[dict[str, Any]]:
        return [result.to_document() for result in archive.list_results()]

    @router.delete("/class/drill", status_code=204)
    async def stop_drill() -> None:
        await controller.drill_job.stop_task()

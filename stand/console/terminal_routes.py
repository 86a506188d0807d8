"""The SQL and Redis views as routes."""

from typing import Annotated

from fastapi import APIRouter, Body, Depends

from stand.console.controller import ConsoleController
from stand.console.terminal.results import StatementResult

Script = Annotated[str, Body(embed=True)]


def add_terminal_routes(router: APIRouter, controller: ConsoleController) -> None:
    runner, dependencies = controller.scripts, [Depends(controller.check_action_allowed)]

    @router.post("/sql", dependencies=dependencies)
    async def run_sql(script: Script) -> dict[str, list[StatementResult]]:
        return {"results": await runner.run_script("sql", script)}

    @router.post("/redis", dependencies=dependencies)
    async def run_redis_commands(script: Script) -> dict[str, list[StatementResult]]:
        return {"results": await runner.run_script("redis", script)}

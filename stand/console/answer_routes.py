"""The route that reveals the answers to the instructor of a hosted stand."""

import asyncio
from typing import Any

from fastapi import APIRouter

from stand.console.controller import ConsoleController
from stand.incident.file import ResolvedScenario, load_scenarios


def add_answer_routes(router: APIRouter, controller: ConsoleController) -> None:
    @router.get("/incident/answers")
    async def list_answers() -> dict[str, Any]:
        catalog = await asyncio.to_thread(load_scenarios, controller.stand_directory)
        state = controller.incidents.active
        return {
            "active": state and _describe_answer(state.resolved) | {"seed": state.resolved.seed},
            "scenarios": list(map(_describe_answer, catalog.entries.values())),
        }


def _describe_answer(resolved: ResolvedScenario) -> dict[str, Any]:
    return resolved.describe_scenario() | {"cure": list(map(str, resolved.scenario.cures.right))}

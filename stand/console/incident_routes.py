"""The routes that `stand incident` calls. None reveals the fault of an active incident."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request
from pydantic import Base64Bytes, BaseModel, Field

from stand.console.controller import ConsoleController
from stand.i18n import Language, _, get_language, use_language
from stand.incident.causes import load_shared_causes
from stand.incident.file import ResolvedScenario, choose_scenario, draw_seed, resolve_scenario
from stand.incident.goals import localize_results
from stand.incident.postmortem import render_postmortem
from stand.incident.state import VERDICTS, Briefing
from stand.incident.summary import build_incident_result, build_summary

# A statement of PostgreSQL's superuser can run programs, which the admin token must not allow.
LOCAL_ONLY_ACTIONS = frozenset({"sql", "redis"})
LOOPBACK_ADDRESSES = ("127.0.0.1", "::1")
# A reverse proxy on the same host connects from loopback on behalf of any client.
PROXY_HEADERS = frozenset({"forwarded", "x-forwarded-for", "x-real-ip"})


class LocalizedRequest(BaseModel):
    lang: Language | None = None  # overrides Accept-Language

    @contextmanager
    def apply_language(self) -> Iterator[None]:
        with use_language(self.lang or get_language()):
            yield


class StopRequest(LocalizedRequest):
    can_relay: bool = False  # see host_relay.py


class StartRequest(StopRequest):
    name: str = Field(default="", max_length=4096)
    content: Base64Bytes | None = None  # of the file whose path is `name`
    seed: int | None = None
    level: int | None = None


class DiagnosisRequest(BaseModel):
    causes: list[str] = Field(max_length=100)


class HostOutcome(BaseModel):
    id: str
    error: str = ""


def add_incident_control_routes(
    router: APIRouter, controller: ConsoleController, is_shared: bool
) -> None:
    """`is_shared`: other machines may reach the console."""
    incidents = controller.incidents

    def read_scenario(body: StartRequest, is_trusted: bool) -> ResolvedScenario:
        seed = draw_seed() if body.seed is None else body.seed
        if body.content is None:
            return choose_scenario(controller.stand_directory, seed, body.name, body.level)
        resolved = resolve_scenario(Path(body.name), seed, body.content)
        for index, action in enumerate(resolved.scenario.inject):
            if action.action_name in LOCAL_ONLY_ACTIONS and not is_trusted:
                message = _(
                    "a stand with ADMIN_TOKEN does not accept `{action}` over the network; "
                    "put the file in incidents/",
                    action=action.action_name,
                )
                raise resolved.document.make_error(("inject", index), message)
        return resolved

    @router.post("/incident/start")
    async def start_incident(body: StartRequest, request: Request) -> Briefing:
        is_loopback = request.client is not None and request.client.host in LOOPBACK_ADDRESSES
        is_local = is_loopback and PROXY_HEADERS.isdisjoint(request.headers)
        with body.apply_language():
            resolved = await asyncio.to_thread(read_scenario, body, is_local or not is_shared)
            await controller.start_scenario(resolved, can_relay=body.can_relay)
            return controller.get_briefing()

    @router.post("/incident/progress")
    async def get_progress() -> dict[str, Any]:
        pending = incidents.relay.pending_request
        return {"stage": _(incidents.stage), "host_request": pending and asdict(pending)}

    @router.post("/incident/host-outcome")
    async def finish_host_request(outcome: HostOutcome) -> None:
        incidents.relay.finish_request(outcome.id, outcome.error)

    @router.post("/incident/stop")
    async def stop_incident(body: StopRequest) -> dict[str, Any]:
        with body.apply_language():
            state = await controller.finish_incident(can_relay=body.can_relay)
            return build_summary(state) | {
                "postmortem": render_postmortem(state),
                "result": build_incident_result(state).to_document(),
            }


def add_incident_play_routes(router: APIRouter, controller: ConsoleController) -> None:
    incidents = controller.incidents

    @router.post("/incident/status")
    async def get_status(body: LocalizedRequest) -> Briefing:
        with body.apply_language():
            return controller.get_briefing()

    @router.post("/incident/hint")
    async def take_hint(body: LocalizedRequest) -> Briefing:
        incidents.get_session().state.take_hint()
        return await get_status(body)

    @router.post("/incident/causes")
    async def list_causes() -> dict[str, str]:
        state = incidents.active
        causes = state.resolved.scenario.offered_causes if state else load_shared_causes()
        return {name: text.get_text() for name, text in causes.items()}

    @router.post("/incident/answer")
    async def submit_diagnosis(body: DiagnosisRequest) -> dict[str, str]:
        verdict = incidents.get_session().state.submit_diagnosis(body.causes)
        return {"verdict": verdict, "text": _(VERDICTS[verdict])}

    @router.post("/incident/check")
    async def check_objective() -> list[dict[str, Any]]:
        scenario = incidents.get_session().state.resolved.scenario
        return [
            {
                "sentence": result.description,
                "formula": result.formula,
                "held": result.passed,
                "expected": result.expected,
                "measured": result.measured_text,
                "why_not_measured": result.why_not_measured,
            }
            for result in localize_results(scenario, await incidents.check_objective())
        ]

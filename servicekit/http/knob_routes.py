"""The admin routes that read and change a service's live knobs."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Response

from servicekit.config.live_knobs import LiveKnobs
from servicekit.config.settings import SettingMetadata
from servicekit.history.recorder import HistoryRecorder
from servicekit.history.routes import SourceParameters, add_history_routes
from servicekit.http.responses import JSONResponse

KnobChanges = Annotated[dict[str, Any], Body()]


def add_knob_routes(
    admin_router: APIRouter, knobs: LiveKnobs[Any], history: HistoryRecorder
) -> None:
    history.record_start_values()
    add_history_routes(admin_router, history)

    @admin_router.get("/config")
    async def read_config() -> Response:
        knobs.reload_file()
        return JSONResponse(knobs.public.model_dump())

    @admin_router.post("/config")
    async def change_config(changes: KnobChanges, source: SourceParameters) -> Response:
        """Change the given keys, all or none. A null leaves its key as it is."""
        with history.record_knob_changes(source):
            knobs.apply_changes(changes)
        return await read_config()

    @admin_router.delete("/config")
    async def reset_config(source: SourceParameters) -> Response:
        """Return to the start values."""
        with history.record_knob_changes(source):
            knobs.reset_to_start_values()
        return await read_config()

    @admin_router.get("/knobs")
    async def describe_knobs() -> Response:
        """Each knob's declaration, with its current value and its start value."""
        knobs.reload_file()
        return JSONResponse([_describe_knob(knobs, each) for each in knobs.metadata.values()])

    @admin_router.get("/lab/hidden")
    async def check_hidden_fault() -> Response:
        """Whether an incident's fault is set. No route returns the fault itself."""
        knobs.reload_file()
        return JSONResponse({"active": knobs.has_hidden_fault})

    @admin_router.put("/lab/hidden", status_code=204)
    async def set_hidden_fault(fault: KnobChanges) -> None:
        """Replace an incident's fault; `{}` clears it."""
        knobs.set_hidden_fault(fault)


def _describe_knob(knobs: LiveKnobs[Any], metadata: SettingMetadata) -> dict[str, Any]:
    return {
        "key": metadata.key,
        "variable": metadata.variable,
        "group": metadata.group,
        "kind": metadata.kind,
        "topic": metadata.topic,
        "type": metadata.type,
        "default": metadata.default,
        "unit": metadata.unit,
        "sentence": metadata.description,
        "accepts": metadata.allowed_values,
        "choices": metadata.choices,
        "minimum": metadata.minimum,
        "maximum": metadata.maximum,
        "requires": metadata.requires,
        "value": getattr(knobs.public, metadata.key),
        "start": getattr(knobs.start_values, metadata.key),
    }

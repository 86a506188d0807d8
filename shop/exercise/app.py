"""The shop with the student's code from the accepted request."""

from itertools import count

import msgspec
from fastapi import FastAPI

from servicekit.http.admin import create_admin_router
from servicekit.student_code import (
    STARTED_LOG_MESSAGE,
    STATUS_PATH,
    ExerciseRequest,
    compile_source,
    create_module,
)
from servicekit.telemetry.logs import log
from shop.app import create_app as create_shop_app
from shop.exercise.adapters import Solution, build_implementations
from shop.exercise.request import get_accepted_path
from shop.exercise.watchdog import exit_if_blocked, exit_on_error, start_watchdog
from shop.settings import ShopSettings

MAX_PRINT_COUNT = 100
MAX_PRINT_LENGTH = 200

_print_counter = count()


def create_app() -> FastAPI:
    settings = ShopSettings.from_environment()
    path = get_accepted_path(settings)
    request = msgspec.json.decode(path.read_bytes(), type=ExerciseRequest)
    path.unlink()
    log.warning(STARTED_LOG_MESSAGE, exercise=request.name, run_id=request.run_id)
    with exit_if_blocked(), exit_on_error():
        module = create_module(compile_source(request.source), print=_log_printed_values)
        solution = Solution(module, getattr(module, request.entry_point), request.parameters)
    app = create_shop_app(build_implementations(request.name, solution))
    router = create_admin_router(settings.admin_token)

    @router.get(STATUS_PATH.removeprefix(router.prefix))
    async def get_exercise() -> dict[str, str]:
        """The check whose code this process runs. A normal shop does not have this route."""
        return {"name": request.name, "run_id": request.run_id}

    app.include_router(router)
    start_watchdog(settings.get_run_file("stand-lock.json"))
    return app


def _log_printed_values(*values: object, **_options: object) -> None:
    """The student's `print`: the shop's output must remain a bounded stream of JSON lines."""
    if next(_print_counter) < MAX_PRINT_COUNT:
        log.info("exercise printed", text=" ".join(map(str, values))[:MAX_PRINT_LENGTH])

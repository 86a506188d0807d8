"""The console's composition root: authentication, admin routes, pages and background tasks."""

import asyncio
import gc
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from nicegui import run, ui

from servicekit.background import run_background_tasks
from servicekit.http.app import create_base_app
from stand.console.admin_routes import create_instructor_router, create_team_router
from stand.console.auth import PAGE_ROLE_KEY, AuthMiddleware
from stand.console.class_routes import add_class_routes
from stand.console.controller import ConsoleController
from stand.console.credentials import Credentials
from stand.console.fault_routes import FaultAgent
from stand.console.language import PAGE_LANGUAGE_KEY, LanguageMiddleware, TranslatedPage
from stand.console.result_archive import ResultArchive
from stand.console.roles import get_role
from stand.console.settings import ConsoleSettings
from stand.console.ui.layout import ROUTES, ConsolePage
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import get_language

# Each request to an unresponsive service holds a thread until it times out.
THREAD_COUNT = 32
# The first response waits for a poll of the services, which may have to time out.
PAGE_TIMEOUT_SECONDS = 30


def create_app() -> FastAPI:
    settings, stand_directory = ConsoleSettings.from_environment(), Folder.find()
    controller = ConsoleController(
        stand_directory, settings.is_in_container, is_hosted=bool(settings.team_token)
    )
    fault_agent = FaultAgent(controller.client)
    archive = None
    if settings.team_token:
        results_directory = Path(settings.data_dir or settings.run_dir, "results")
        archive = ResultArchive(results_directory, controller.incidents)
        controller.result_listeners.append(archive.add_result)

    @asynccontextmanager
    async def run_lifespan(_: FastAPI) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREAD_COUNT))
        async with run_background_tasks(
            controller.monitor.run_forever(),
            controller.incidents.run_forever(),
            fault_agent.run_forever(),
            *([archive.run_forever()] if archive else []),
        ):
            gc.freeze()  # a full collection of the imported modules would stall the load generator
            yield
            await controller.shut_down()

    credentials = Credentials(settings.admin_token, settings.team_token)
    admin_router = create_instructor_router(controller, credentials)
    team_router = create_team_router(controller, credentials)
    fault_agent.add_routes(admin_router)
    if archive:
        add_class_routes(admin_router, controller, archive)
    app = create_base_app(admin_router, team_router, lifespan=run_lifespan, openapi_url=None)
    app.add_middleware(AuthMiddleware, credentials=credentials)
    configured_language = stand_directory.get_stand_variable("STAND_LANG")
    app.add_middleware(LanguageMiddleware, configured_language=configured_language)

    @app.exception_handler(StandError)
    async def handle_stand_error(_: Request, error: StandError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 409)

    async def build_page(request: Request) -> None:
        ui.context.client.storage[PAGE_LANGUAGE_KEY] = get_language()
        ui.context.client.storage[PAGE_ROLE_KEY] = get_role()
        await controller.monitor.resume_polling()
        ConsolePage(controller, request)

    for route in ROUTES:
        TranslatedPage(route, response_timeout=PAGE_TIMEOUT_SECONDS)(build_page)

    # The console never uses NiceGUI's process pool. Other start methods launch a helper process.
    run.process_pool_start_method = "fork"
    ui.run_with(
        app,
        title="Shop stand",
        favicon="🛒",
        dark=None,
        tailwind=False,
        binding_refresh_interval=None,
        reconnect_timeout=30,  # NiceGUI derives its ping timeout from it, and a laptop may be busy
        gzip_middleware_factory=None,
    )
    return app

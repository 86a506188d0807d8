import servicekit.http.tls  # noqa: F401 (before socket.io imports aiohttp)
from servicekit.http.server import run_server
from servicekit.optional_imports import import_without
from stand.console.settings import ConsoleSettings

settings = ConsoleSettings.from_environment()
if settings.console_bind_addr:
    settings = settings.model_copy(update={"bind_addr": settings.console_bind_addr})
import_without("nicegui", "redis", "requests")  # for clustering and socket.io's client: 10 MiB
run_server("stand.console.app:create_app", settings, settings.console_port, websockets=True)

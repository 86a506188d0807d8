"""Run a service under uvicorn."""

import shutil
from typing import Any

import uvicorn

from servicekit.config.common import ProcessSettings
from servicekit.http.limits import MAX_BODY_BYTES, BoundedHeadProtocol
from servicekit.http.process import prepare_process

# Longer than every client's keep-alive, so that no client reuses a connection that is closing.
KEEP_ALIVE_SECONDS = 120


def run_server(
    app_factory: str,
    settings: ProcessSettings,
    port: int,
    *,
    websockets: bool = False,
    protocol: type[BoundedHeadProtocol] = BoundedHeadProtocol,
) -> None:
    """Serve the app that `app_factory` ("module:function") returns, until SIGTERM."""
    temporary_directory = prepare_process(settings, worker_count=1)
    try:
        host = settings.listen_addr or settings.bind_addr
        options = get_uvicorn_options(protocol, websockets=websockets)
        uvicorn.run(app_factory, host=host, port=port, **options)
    finally:
        if temporary_directory:
            shutil.rmtree(temporary_directory)


def get_uvicorn_options(
    protocol: type[BoundedHeadProtocol] = BoundedHeadProtocol, *, websockets: bool = False
) -> dict[str, Any]:
    return {
        "factory": True,
        "workers": 1,  # by default uvicorn reads WEB_CONCURRENCY itself
        "http": protocol,
        "ws": "auto" if websockets else "none",
        "ws_max_size": MAX_BODY_BYTES,
        "log_config": None,
        "access_log": False,
        "proxy_headers": False,
        "server_header": False,
        "timeout_keep_alive": KEEP_ALIVE_SECONDS,
        "timeout_graceful_shutdown": 1,
    }

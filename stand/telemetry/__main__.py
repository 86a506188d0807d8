"""Run the embedded store."""

from servicekit.http.server import run_server
from stand.telemetry.store.settings import StoreSettings

settings = StoreSettings.from_environment()
# Ingest needs no token, so the store stays on loopback whatever BIND_ADDR is.
on_loopback = settings.model_copy(update={"bind_addr": "127.0.0.1"})
run_server("stand.telemetry.store.app:create_app", on_loopback, settings.telemetry_port)

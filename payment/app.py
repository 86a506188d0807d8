"""The composition root of the payment stub."""

from contextlib import nullcontext
from pathlib import Path

from fastapi import FastAPI

from payment.account import Account
from payment.admin_routes import add_account_routes, add_ledger_routes
from payment.edge import EdgeProtocol
from payment.ledger import Ledger
from payment.metrics import PaymentMetrics
from payment.routes import create_provider_router
from payment.settings import PaymentKnobs, PaymentSettings
from servicekit.config.live_knobs import LiveKnobs
from servicekit.history.recorder import HistoryRecorder
from servicekit.http.knob_routes import add_knob_routes
from servicekit.service import Service, apply_telemetry_settings
from servicekit.telemetry.metrics import MetricsEndpoint


def create_app() -> FastAPI:
    settings = PaymentSettings.from_environment()
    apply_telemetry_settings(settings)
    knobs = LiveKnobs(PaymentKnobs.from_environment(), settings.get_run_file("payment-knobs.json"))
    service = Service("payment", settings, knobs)
    data_directory = Path(settings.data_dir or settings.run_dir)
    data_directory.mkdir(parents=True, exist_ok=True)
    ledger_path = data_directory / "ledger.sqlite3"
    ledger = Ledger(ledger_path)
    account = EdgeProtocol.account = Account(ledger_path)
    history = HistoryRecorder("payment", settings, knobs)
    add_knob_routes(service.admin_router, knobs, history)
    add_ledger_routes(service.admin_router, ledger)
    add_account_routes(service.admin_router, account)
    return service.create_app(
        create_provider_router(knobs, ledger, account, settings.admin_token),
        lifespan=nullcontext,
        metrics_endpoint=MetricsEndpoint(knobs, history),
        request_metrics=PaymentMetrics(),
        extra_untraced_paths=("/charges",),  # the worker reads it every second
    )

"""Admin routes that belong to a pattern."""

from fastapi import APIRouter, Response

from servicekit.config.live_knobs import LiveKnobs
from servicekit.http.responses import JSONResponse
from shop.api.gateway import Gateway
from shop.knobs import ShopKnobs
from shop.payments.pipeline import RESET_BREAKERS_SIGNAL


def add_pattern_routes(router: APIRouter, knobs: LiveKnobs[ShopKnobs], gateway: Gateway) -> None:
    @router.post("/breaker/reset")
    async def reset_breakers() -> Response:
        """Close every breaker in every worker."""
        knobs.send_signal(RESET_BREAKERS_SIGNAL)
        return JSONResponse({"status": "closed"})

    @router.get("/gateway")
    async def get_gateway_configuration() -> Response:
        """Return the configuration that Traefik's HTTP provider polls."""
        return JSONResponse(gateway.build_configuration(knobs.request_snapshot))

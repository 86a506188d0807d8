"""The long poll by which the worker follows the shop's knobs and activity."""

from fastapi import APIRouter, Response

from servicekit.activity import ActivityMonitor
from servicekit.config.live_knobs import LiveKnobs
from servicekit.http.responses import JSONResponse
from shop.knobs import ShopKnobs


def add_worker_sync_route(
    router: APIRouter, knobs: LiveKnobs[ShopKnobs], activity: ActivityMonitor
) -> None:
    @router.get("/worker-sync")
    async def wait_for_state() -> Response:
        """The knobs, and whether the shop is idle. While it is, the response waits up to 5 s."""
        await activity.wait_while_idle()
        knobs.reload_file()
        return JSONResponse({"knobs": knobs.public.model_dump(), "is_idle": activity.is_idle})

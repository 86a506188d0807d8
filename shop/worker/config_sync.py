"""The worker copies the shop's knobs, and keeps the last values while the shop is down.

It is idle only while the shop is.
"""

import httpx

from servicekit.activity import IDLE_INTERVAL_SECONDS, ActivityMonitor
from servicekit.background import run_periodically
from servicekit.config.live_knobs import LiveKnobs
from servicekit.http.client import create_http_client
from servicekit.telemetry.logs import log
from shop.knobs import ShopKnobs
from shop.settings import ShopSettings

POLL_INTERVAL_SECONDS = 0.25
REQUEST_TIMEOUT_SECONDS = IDLE_INTERVAL_SECONDS + 2


async def sync_knobs(
    settings: ShopSettings, knobs: LiveKnobs[ShopKnobs], activity: ActivityMonitor
) -> None:
    url = settings.shop_url.rstrip("/") + "/admin/worker-sync"
    headers = {"Authorization": f"Bearer {settings.admin_token}"}
    last_status = None

    async def copy_knobs() -> None:
        nonlocal last_status
        try:
            response = await client.get(url)
        except httpx.RequestError:
            activity.record_activity()  # a shop that was killed leaves orders to reconcile
            return
        if response.is_success:
            state = response.json()
            if state["knobs"] != knobs.public.model_dump():
                knobs.apply_changes(state["knobs"])
            if not state["is_idle"]:
                activity.record_activity()
        elif response.status_code != last_status:
            log.error(
                "cannot read the shop's knobs; check that ADMIN_TOKEN is the same in both services",
                url=url,
                status=response.status_code,
            )
        last_status = response.status_code

    async with create_http_client(headers=headers, timeout=REQUEST_TIMEOUT_SECONDS) as client:
        await run_periodically(POLL_INTERVAL_SECONDS, copy_knobs)

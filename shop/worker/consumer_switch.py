"""Stop and start the job consumer without ending the process, as before maintenance.

The state is in memory, so a restarted worker consumes again.
"""

from typing import Annotated

from fastapi import APIRouter, Body
from prometheus_client import Gauge

from servicekit.telemetry.logs import log

CONSUMING = Gauge("shop_worker_consuming", "1 while the worker takes jobs, 0 while it is stopped.")


class ConsumerSwitch:
    def __init__(self) -> None:
        self.is_enabled = True
        CONSUMING.set_function(lambda: self.is_enabled)

    def add_routes(self, admin_router: APIRouter) -> None:
        @admin_router.put("/consumer", status_code=204)
        async def set_consumer_state(enabled: Annotated[bool, Body(embed=True)]) -> None:
            """Jobs in progress are interrupted by a stop, and delivered again after a start."""
            if enabled != self.is_enabled:
                self.is_enabled = enabled
                log.info("started taking jobs" if enabled else "stopped taking jobs")

"""The provider's load balancer forgets idle connections sooner than the shop stops reusing them.

The next request on such a connection gets RST. A new connection works.
"""

from typing import Any

from pydantic import Field

from servicekit.provider import ProviderSettings
from stand import provider
from stand.faults.fault import FaultContext
from stand.faults.network._provider import ProviderFault


class IdleReset(ProviderFault):
    # Minutes in production; here it has to be shorter than the gaps between orders.
    idle_seconds: float = Field(default=0.2, ge=0.01, le=10)

    async def inject_fault(self, context: FaultContext, undo_data: Any) -> None:
        default = ProviderSettings().keep_alive_seconds  # a shorter one could hide the fault
        await provider.change_settings(context.client, {"keep_alive_seconds": default})
        await provider.change_account(context.client, idle_timeout_seconds=self.idle_seconds)

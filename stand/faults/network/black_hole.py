"""The provider's endpoint that the shop uses accepts connections, and discards what they carry.

The provider never sees these requests. Its other endpoint works.
"""

from typing import Any

from stand import provider
from stand.faults.fault import FaultContext
from stand.faults.network._provider import ProviderFault


class BlackHole(ProviderFault):
    async def inject_fault(self, context: FaultContext, undo_data: Any) -> None:
        endpoint = undo_data["settings"]["endpoint"]
        await provider.change_account(context.client, unreachable_endpoint=endpoint)

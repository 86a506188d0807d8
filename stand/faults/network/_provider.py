"""The undo that the provider's faults share."""

from typing import Any

from stand import provider
from stand.faults.fault import Fault, FaultContext


class ProviderFault(Fault):
    """The undo also restores the shop's settings, which the student changes to repair the fault."""

    async def prepare_undo(self, context: FaultContext) -> Any:
        return {
            "settings": (await provider.read_settings(context.client)).model_dump(),
            "api_keys": await provider.list_api_keys(context.client),
        }

    async def undo_fault(self, context: FaultContext, undo_data: Any) -> None:
        await provider.change_account(
            context.client,
            api_keys=undo_data["api_keys"],
            idle_timeout_seconds=None,
            unreachable_endpoint=None,
        )
        await provider.write_settings(context.client, undo_data["settings"])

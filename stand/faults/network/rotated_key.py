"""The provider has revoked the shop's API key and issued a new one, which nobody has installed."""

from datetime import UTC, datetime
from secrets import token_hex
from typing import Any

from stand import provider
from stand.faults.fault import FaultContext
from stand.faults.network._provider import ProviderFault

KEPT_KEY_COUNT = 5


class RotatedKey(ProviderFault):
    async def inject_fault(self, context: FaultContext, undo_data: Any) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        revoked_keys = [
            entry | {"revoked_at": entry["revoked_at"] or now}
            for entry in undo_data["api_keys"][-KEPT_KEY_COUNT:]
        ]
        new_key = {"key": f"key-{token_hex(6)}", "created_at": now}
        await provider.change_account(context.client, api_keys=[*revoked_keys, new_key])

"""The worker was told to stop taking jobs before maintenance, and was never started again.

Its process stays up and passes its health check.
"""

from typing import Any

from stand.faults.fault import Fault, FaultContext
from stand.worker import start_consumer, stop_consumer


class StoppedWorker(Fault):
    async def inject_fault(self, context: FaultContext, undo_data: Any) -> None:
        await stop_consumer(context.client)

    async def undo_fault(self, context: FaultContext, undo_data: Any) -> None:
        await start_consumer(context.client)

"""A support script has queued jobs with `execute_after = '-infinity'`, to make them run first.

The queue's library cannot decode that time, so their batch fails before any handler runs. That
is not an attempt: the jobs never become dead letters, and they keep their slots.
"""

from secrets import token_hex
from typing import Any, Literal

from pydantic import Field

from stand.faults.fault import Fault, FaultContext

# The payloads are seeded orders, which are paid, so a repaired `pay` job charges nothing.
INSERT_JOBS = """
    INSERT INTO pgqueuer (priority, entrypoint, payload, execute_after, dedupe_key, status)
    SELECT 0, $1, convert_to(order_id::text, 'UTF8'), '-infinity', $2::text || order_id, 'queued'
    FROM generate_series(1, $3::int) order_id
"""


class PoisonJob(Fault):
    kind: Literal["mail", "pay"] = "mail"
    job_count: int = Field(default=8, ge=1, le=200)  # the worker has 8 slots for mail

    async def prepare_undo(self, context: FaultContext) -> Any:
        return f"resend-{token_hex(3)}:"  # the prefix of the jobs' dedupe keys

    async def inject_fault(self, context: FaultContext, undo_data: Any) -> None:
        async with context.servers.connect_postgres() as connection:
            await connection.execute(INSERT_JOBS, self.kind, undo_data, self.job_count)

    async def undo_fault(self, context: FaultContext, undo_data: Any) -> None:
        async with context.servers.connect_postgres() as connection:
            await connection.execute(
                "DELETE FROM pgqueuer WHERE starts_with(dedupe_key, $1)", undo_data
            )

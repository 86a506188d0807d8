"""A sequence reaches its maximum, which nobody monitored. Every insert into its table fails.

In production the maximum is usually that of a 32-bit column. Here it is lowered to the current
value, so no id is skipped. It is the sequence of the order lines and not of the orders: a wrong
repair such as RESTART must not issue again an order id that the payment provider has seen.
"""

from typing import Any

from pydantic import Field

from stand.faults.fault import Fault, FaultContext

SEQUENCE = "order_items_id_seq"
SELECT_STATE = f"""SELECT seqmax AS max_value, seqcycle AS is_cyclic, last_value
    FROM pg_sequence, {SEQUENCE} WHERE seqrelid = '{SEQUENCE}'::regclass"""
# It also locks the sequence until the commit, so that no order takes a value meanwhile.
LOCK_SEQUENCE = f"ALTER SEQUENCE {SEQUENCE} NO CYCLE"


class SequenceExhausted(Fault):
    remaining_ids: int = Field(default=0, ge=0, le=1_000_000)

    async def prepare_undo(self, context: FaultContext) -> dict[str, Any]:
        async with context.servers.connect_postgres() as connection:
            return dict(await connection.fetchrow(SELECT_STATE))

    async def inject_fault(self, context: FaultContext, undo_data: dict[str, Any]) -> None:
        async with context.servers.connect_postgres() as connection, connection.transaction():
            await connection.execute(LOCK_SEQUENCE)
            last_value = (await connection.fetchrow(SELECT_STATE))["last_value"]
            max_value = min(last_value + self.remaining_ids, undo_data["max_value"])
            await connection.execute(f"ALTER SEQUENCE {SEQUENCE} MAXVALUE {max_value}")

    async def undo_fault(self, context: FaultContext, undo_data: dict[str, Any]) -> None:
        """It also reverts RESTART, CYCLE and a slightly higher maximum, which fail later."""
        cycle = "CYCLE" if undo_data["is_cyclic"] else "NO CYCLE"
        async with context.servers.connect_postgres() as connection, connection.transaction():
            await connection.execute(
                f"ALTER SEQUENCE {SEQUENCE} MAXVALUE {undo_data['max_value']:d} {cycle}"
            )
            await connection.execute(
                f"""SELECT setval('{SEQUENCE}',
                    greatest(last_value, $1, (SELECT max(id) FROM order_items))) FROM {SEQUENCE}""",
                undo_data["last_value"],
            )

"""A cleanup drops an index that looked unused, for example in a replica's statistics.

Nothing fails, but each query that used the index now reads the whole table.
"""

from typing import Literal

from stand.errors import StandError
from stand.faults.fault import Fault, FaultContext
from stand.i18n import _

# Another usable index of the same table, with the same first column.
SELECT_SUBSTITUTE = """SELECT other.indexrelid::regclass::text
    FROM pg_index target JOIN pg_index other USING (indrelid)
    WHERE target.indexrelid = to_regclass($1) AND other.indexrelid != target.indexrelid
        AND other.indkey[0] = target.indkey[0] AND other.indisvalid AND other.indpred IS NULL"""


class DroppedIndex(Fault):
    index: Literal["order_items_order_id_idx", "products_category_id_idx"] = (
        "order_items_order_id_idx"
    )

    async def prepare_undo(self, context: FaultContext) -> str | None:
        """The index's definition, or None if the student has dropped it."""
        async with context.servers.connect_postgres() as connection:
            if substitute := await connection.fetchval(SELECT_SUBSTITUTE, self.index):
                raise StandError(
                    _(
                        "your index {index} would hide this fault: drop it, or choose another",
                        index=substitute,
                    )
                )
            definition: str | None = await connection.fetchval(
                "SELECT pg_get_indexdef(to_regclass($1))", self.index
            )
        return definition

    async def inject_fault(self, context: FaultContext, undo_data: str | None) -> None:
        async with context.servers.connect_postgres() as connection:
            await connection.execute(f"DROP INDEX IF EXISTS {self.index}")

    async def undo_fault(self, context: FaultContext, undo_data: str | None) -> None:
        async with context.servers.connect_postgres() as connection:
            is_valid = await connection.fetchval(
                "SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass($1)", self.index
            )
            if undo_data and is_valid is None:
                await connection.execute(undo_data)
            elif undo_data and not is_valid:  # an interrupted CREATE INDEX CONCURRENTLY
                await connection.execute(f"REINDEX INDEX {self.index}")

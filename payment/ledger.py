"""Every charge, refund and void, in SQLite so that they survive a restart.

Calls are synchronous on purpose: each takes microseconds, and with no `await` between the check
for a void and the insert of a charge, no other request can run between them.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from payment.errors import ChargeNotFoundError, KeyReusedError, OrderVoidedError

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA user_version = 1;
CREATE TABLE IF NOT EXISTS charges (
    id INTEGER PRIMARY KEY,
    database TEXT NOT NULL,
    order_id INTEGER NOT NULL,
    cents INTEGER NOT NULL,
    key TEXT,
    refunded INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS charges_by_cursor ON charges (database, id);
CREATE INDEX IF NOT EXISTS charges_by_order ON charges (database, order_id);
CREATE UNIQUE INDEX IF NOT EXISTS charges_by_key ON charges (database, key) WHERE key IS NOT NULL;
CREATE TABLE IF NOT EXISTS voids (database TEXT, order_id INTEGER, UNIQUE (database, order_id));
CREATE TABLE IF NOT EXISTS current_database (id INTEGER PRIMARY KEY CHECK (id = 1), database TEXT);
"""
SELECT_CHARGES = "SELECT id, order_id, cents / 100.0 AS amount, refunded FROM charges"
# Until the shop has named its database, it is that of the latest charge.
CURRENT_DATABASE = """SELECT coalesce(
    (SELECT database FROM current_database),
    (SELECT database FROM charges WHERE database != '' ORDER BY id DESC LIMIT 1)
)"""


@dataclass(frozen=True)
class Payment:
    database: str  # a re-seeded shop uses the same order ids again
    order_id: int
    cents: int
    key: str | None


class Ledger:
    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path, isolation_level=None)
        self._connection.row_factory = sqlite3.Row
        self._connection.executescript(SCHEMA)
        # Counting reads every charge, so it is done once for a database and then kept up to date.
        self._totals: dict[str, int] = {}
        self._totals_database: str | None = None

    def is_charged(self, payment: Payment) -> bool:
        first = self._connection.execute(
            "SELECT order_id, cents, refunded FROM charges WHERE database = ? AND key = ?",
            (payment.database, payment.key),
        ).fetchone()
        if first is None:
            return False
        if (first["order_id"], first["cents"]) != (payment.order_id, payment.cents):
            raise KeyReusedError
        if first["refunded"]:
            raise OrderVoidedError  # not "paid": the charge was refunded
        return True

    def record_charge(self, payment: Payment) -> None:
        order = (payment.database, payment.order_id)
        voided = self._connection.execute(
            "SELECT 1 FROM voids WHERE database = ? AND order_id = ?", order
        )
        if voided.fetchone():
            raise OrderVoidedError
        # Ids are cursors. Taken from the clock, they keep rising even if the ledger is wiped.
        with self._update_totals(payment.order_id):
            self._connection.execute(
                "INSERT INTO charges (id, database, order_id, cents, key)"
                " VALUES (max(?, coalesce((SELECT max(id) FROM charges), 0) + 1), ?, ?, ?, ?)",
                (time.time_ns() // 1000, *order, payment.cents, payment.key),
            )

    def void_order(self, database: str, order_id: int) -> list[dict[str, Any]]:
        """Block further charges, and return the order's charges, which are now final."""
        self._connection.execute("INSERT OR IGNORE INTO voids VALUES (?, ?)", (database, order_id))
        return self._select_charges(
            "WHERE database = ? AND order_id = ? ORDER BY id", database, order_id
        )

    def refund_charge(self, charge_id: int) -> bool:
        """Return False if it was already refunded."""
        if not (found := self._select_charges("WHERE id = ?", charge_id)):
            raise ChargeNotFoundError
        with self._update_totals(found[0]["order_id"]):
            self._connection.execute("UPDATE charges SET refunded = 1 WHERE id = ?", (charge_id,))
        return not found[0]["refunded"]

    def list_charges(self, database: str, after: int, limit: int) -> list[dict[str, Any]]:
        return self._select_charges(
            "WHERE database = ? AND id > ? ORDER BY id LIMIT ?", database, after, limit
        )

    def get_cursor_before(self, database: str, first_order: int) -> int:
        """Return the cursor before the first charge of `first_order` or a later order."""
        (cursor,) = self._connection.execute(
            """SELECT coalesce(min(id) - 1, (SELECT max(id) FROM charges), 0)
            FROM charges INDEXED BY charges_by_order WHERE database = ? AND order_id >= ?""",
            (database, first_order),
        ).fetchone()
        return int(cursor)

    def set_current_database(self, database: str) -> None:
        self._connection.execute("REPLACE INTO current_database VALUES (1, ?)", (database,))

    def count_charges(self, order_id: int | None = None) -> dict[str, int]:
        """Count for the current database. A charge made by hand names none, and always counts."""
        (database,) = self._connection.execute(CURRENT_DATABASE).fetchone()
        if order_id is not None:
            return self._query_counts(database, order_id)
        if not self._totals or database != self._totals_database:
            self._totals, self._totals_database = self._query_counts(database), database
        return dict(self._totals)

    @contextmanager
    def _update_totals(self, order_id: int) -> Iterator[None]:
        """Wrap each change to the charges of `order_id` in this."""
        before = self._query_counts(self._totals_database, order_id)
        yield
        after = self._query_counts(self._totals_database, order_id)
        for key in self._totals:
            self._totals[key] += after[key] - before[key]

    def _query_counts(self, database: str | None, order_id: int | None = None) -> dict[str, int]:
        order_filter = "" if order_id is None else " AND order_id = :order_id"
        return dict(
            self._connection.execute(
                "SELECT count(*) AS charges, coalesce(sum(refunded), 0) AS refunds,"
                " count(*) - count(DISTINCT order_id) AS duplicate_charges"
                " FROM charges WHERE database IN (:database, '')" + order_filter,
                {"database": database, "order_id": order_id},
            ).fetchone()
        )

    def _select_charges(self, condition: str, *values: object) -> list[dict[str, Any]]:
        rows = self._connection.execute(f"{SELECT_CHARGES} {condition}", values)
        return [dict(row) | {"refunded": bool(row["refunded"])} for row in rows]

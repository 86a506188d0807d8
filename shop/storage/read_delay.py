"""The `db_delay_ms` fault: each catalogue read takes that much longer inside PostgreSQL.

It stands for slow storage. The read's own statement is slow, with its usual text, so a trace,
pg_stat_activity and pg_stat_statements all show a slow read and nothing else. For that, its tables
resolve to the views of migrations/0006_read_delay.sql.
"""

import asyncio
from contextlib import suppress

from servicekit.config.live_knobs import LiveKnobs
from shop.knobs import ShopKnobs
from shop.storage.connection import Connection, Row

# After the knob is lowered, a read in progress gets this long to finish before it is cancelled.
GRACE_SECONDS = 1
# The first setting keeps this statement out of pg_stat_statements. A null search_path resets it.
SET_DELAY = """SELECT set_config('pg_stat_statements.track', 'none', true),
    set_config('search_path', $1, false), set_config('shop_storage.read_seconds', $2, false)"""


class ReadDelay:
    """Lowering the knob also shortens the reads in progress, so that they release the pool."""

    def __init__(self, knobs: LiveKnobs[ShopKnobs]) -> None:
        self._knobs = knobs
        self._timeouts: dict[asyncio.Timeout, float] = {}  # each read's timeout -> its delay in ms
        knobs.add_listener(self._shorten_reads)

    async def fetch_rows(
        self, connection: Connection, statement: str, *arguments: object
    ) -> list[Row]:
        fetch = connection.driver_connection.fetch
        delay_ms = min(self._knobs.request_snapshot.db_delay_ms, self._knobs.effective.db_delay_ms)
        rows: list[Row] | None = None
        if delay_ms:
            # After an error or a cancellation the pool closes the connection, with its settings.
            with suppress(TimeoutError):
                async with asyncio.timeout(None) as timeout:
                    self._timeouts[timeout] = delay_ms
                    try:
                        await fetch(SET_DELAY, "shop_storage, public", f"{delay_ms / 1000:f}")
                        rows = await fetch(statement, *arguments)
                    except asyncio.CancelledError:
                        connection.is_interrupted = True
                        raise
                    finally:
                        del self._timeouts[timeout]
            await fetch(SET_DELAY, None, "0")
        if rows is None:
            rows = await fetch(statement, *arguments)
        return rows

    def _shorten_reads(self, knobs: ShopKnobs) -> None:
        for timeout, delay_ms in self._timeouts.items():
            if knobs.db_delay_ms < delay_ms and not timeout.expired():
                self._timeouts[timeout] = knobs.db_delay_ms
                remaining_seconds = max(GRACE_SECONDS, knobs.db_delay_ms / 1000)
                timeout.reschedule(asyncio.get_running_loop().time() + remaining_seconds)

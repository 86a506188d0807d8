"""Live tail over any log back end."""

import asyncio
import time
from collections.abc import AsyncIterator
from dataclasses import replace

from stand.telemetry.filters import LogFilter
from stand.telemetry.models import LogRecord
from stand.telemetry.protocols import LogBackend
from stand.telemetry.time_range import TimeRange

POLL_SECONDS = 0.5
# Services send batches, so a record can arrive after a newer record of another service.
OVERLAP_SECONDS = 5


async def tail_logs(
    backend: LogBackend, log_filter: LogFilter, limit: int = 200
) -> AsyncIterator[list[LogRecord]]:
    """Yield a batch for each poll, oldest record first; a batch may be empty.

    The first batch is the result of the search. Later batches hold the records that arrived
    since, or only the newest `limit` of them. The filter's `until` is ignored.
    """
    first_start = start = log_filter.time_range.resolve_seconds()[0]
    previous: set[LogRecord] = set()
    while True:
        now = time.time()
        window = replace(log_filter, time_range=TimeRange.from_seconds(start, now))
        records = await backend.search_logs(window, limit)
        yield [record for record in reversed(records) if record not in previous]
        previous = set(records)
        start = max(first_start, now - OVERLAP_SECONDS)
        await asyncio.sleep(POLL_SECONDS)

"""Log queries over all segments: search, histogram and counts by field."""

import heapq
import json
import math
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import chain
from typing import Any

from stand.telemetry.filters import (
    MAX_LOG_LIMIT,
    MAX_VALUE_COUNT,
    LogFilter,
    validate_field_name,
    validate_limit,
)
from stand.telemetry.models import FieldCounts, Histogram, LogRecord
from stand.telemetry.results import build_histogram, plan_buckets
from stand.telemetry.store.log_selection import (
    IN_TIME_RANGE,
    SERIES_COLUMNS,
    LogSelection,
    get_field_sql,
)
from stand.telemetry.store.segment import Snapshot
from stand.telemetry.time_range import NS_PER_SECOND

# An aggregate that has to read the lines is exact up to about this many matching records. Above
# it, the aggregate is estimated from a sample, so that its time does not grow with the store.
MAX_EXACT_COUNT = 20_000
PILOT_SAMPLE_SIZE = 10_000
MIN_SAMPLE_COUNT = 3  # a value that is rarer in a sample has no meaningful estimate


def search_logs(snapshot: Snapshot, log_filter: LogFilter, limit: int) -> list[LogRecord]:
    validate_limit(limit, MAX_LOG_LIMIT)
    start_ns, end_ns = snapshot.clamp_interval(log_filter.time_range.resolve_ns())
    newest: list[tuple[int, str, str, str]] = []
    for connection in snapshot.connections:
        selection = LogSelection(connection, log_filter, start_ns, end_ns)
        if selection.id_count:
            newest = heapq.nlargest(limit, chain(newest, selection.select_newest(limit)))
        if len(newest) == limit:
            start_ns = newest[-1][0]
    return [LogRecord(*row) for row in newest]


def get_histogram(snapshot: Snapshot, log_filter: LogFilter) -> Histogram:
    interval_ns = log_filter.time_range.resolve_ns()
    buckets = plan_buckets(*interval_ns)
    selections = _select_in_segments(snapshot, log_filter, interval_ns)
    rows: Iterable[Any]
    if any(selection.line_condition for selection in selections):
        bucket = f"logs.time_ns / {buckets.step * NS_PER_SECOND} * {buckets.step}"
        rows, stride = _count_groups(selections, f"{bucket}, series.level")
    else:
        rows, stride = chain.from_iterable(_count_buckets(item, buckets) for item in selections), 1
    counts = Counter[tuple[int, str]]()
    for start, level, count in rows:
        counts[start, level] += count * stride
    return build_histogram(buckets, counts, is_estimate=stride > 1)


def count_by_field(
    snapshot: Snapshot, log_filter: LogFilter, field: str, limit: int, *, exact: bool
) -> FieldCounts:
    key = get_field_sql(validate_field_name(field), "field")
    validate_limit(limit, MAX_VALUE_COUNT)
    selections = _select_in_segments(snapshot, log_filter, log_filter.time_range.resolve_ns())
    rows: Iterable[Any]
    if field in SERIES_COLUMNS and not any(item.line_condition for item in selections):
        rows, stride = chain.from_iterable(_count_series(item, key) for item in selections), 1
    else:
        rows, stride = _count_groups(selections, key, exact=exact, field=field)
    # A temporary database spills to disk, where a dict of a million ids would fill the memory.
    with closing(sqlite3.connect("")) as totals:
        totals.execute("CREATE TABLE counts (value, count)")
        totals.executemany("INSERT INTO counts VALUES (?, ?)", rows)
        top = totals.execute(
            """SELECT value, sum(count) * ? FROM counts WHERE value != ''
            GROUP BY value HAVING sum(count) >= ? ORDER BY 2 DESC, value LIMIT ?""",
            (stride, MIN_SAMPLE_COUNT if stride > 1 else 1, limit),
        ).fetchall()
    return FieldCounts(field, top, is_estimate=stride > 1)


def _select_in_segments(
    snapshot: Snapshot, log_filter: LogFilter, interval_ns: tuple[int, int]
) -> list[LogSelection]:
    start_ns, end_ns = snapshot.clamp_interval(interval_ns)
    selections = (LogSelection(item, log_filter, start_ns, end_ns) for item in snapshot.connections)
    return [selection for selection in selections if selection.id_count]


def _count_series(selection: LogSelection, key: str) -> sqlite3.Cursor:
    """Return (key, count) for each series, from the series index alone."""
    return selection.execute(
        f"""SELECT {key}, (
            SELECT count(*) FROM logs WHERE series_id = series.id
            AND {IN_TIME_RANGE} AND {selection.duration_condition or "TRUE"}
        ) FROM log_series AS series WHERE {selection.series_condition}"""
    )


def _count_buckets(selection: LogSelection, buckets: range) -> sqlite3.Cursor:
    """Return (bucket start, level, count), from the series index alone.

    Counting a range of the index for each bucket is several times faster than GROUP BY on all rows.
    """
    step_ns = buckets.step * NS_PER_SECOND
    starts_ns = range(selection.start_ns // step_ns * step_ns, selection.end_ns, step_ns)
    return selection.execute(
        f"""SELECT bucket.value / {NS_PER_SECOND}, series.level, sum((
            SELECT count(*) FROM logs WHERE series_id = series.id
            AND time_ns >= max(bucket.value, :start_ns)
            AND time_ns < min(bucket.value + :step_ns, :end_ns)
            AND {selection.duration_condition or "TRUE"}
        )) FROM log_series AS series CROSS JOIN json_each(:starts_ns) AS bucket
        WHERE {selection.series_condition} GROUP BY 1, 2""",
        step_ns=step_ns,
        starts_ns=json.dumps(list(starts_ns)),
    )


def _count_groups(
    selections: Sequence[LogSelection], keys: str, *, exact: bool = False, field: str = ""
) -> tuple[Iterable[Any], int]:
    """Return rows of (*keys, count) from all segments, and the sampling stride (1 if exact)."""
    positions = "1" if field else "1, 2"

    def count_in_source(selection: LogSelection, source: str) -> sqlite3.Cursor:
        return selection.execute(
            f"SELECT {keys}, count(*) {source} GROUP BY {positions}", field=field
        )

    stride = 1
    id_count = sum(selection.id_count for selection in selections)
    if not exact and id_count > MAX_EXACT_COUNT:
        # A pilot sample estimates the number of matches. If much of it matches, it is the result.
        pilot_stride = math.ceil(id_count / PILOT_SAMPLE_SIZE)
        pilot = [
            row
            for selection in selections
            for row in count_in_source(selection, selection.build_sample_source(pilot_stride))
        ]
        hit_count = sum(row[-1] for row in pilot)
        stride = max(1, math.ceil(hit_count * pilot_stride / MAX_EXACT_COUNT))
        if stride > 1 and hit_count >= PILOT_SAMPLE_SIZE / 4:
            return pilot, pilot_stride
    cursors = (count_in_source(item, item.build_source(stride)) for item in selections)
    return chain.from_iterable(cursors), stride

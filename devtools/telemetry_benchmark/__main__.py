"""Measure the embedded store against its targets: `python -m devtools.telemetry_benchmark`.

It writes a history, starts its own store on it, times the queries, and then sends live traffic
while querying. It needs about 1.5 GB of temporary disk, and exits with 1 if a target is missed.
"""

import argparse
import asyncio
import socket
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil

from devtools.telemetry_benchmark.store_process import StoreProcess, run_store
from devtools.telemetry_benchmark.traffic import (
    CONTENT_TYPES,
    LOGS_PATH,
    SCRAPER_USER_ID,
    TrafficGenerator,
)
from servicekit.telemetry.exporter import FLUSH_SECONDS
from stand.folder import Folder
from stand.telemetry.backends.embedded import EmbeddedBackend
from stand.telemetry.client import TelemetryClient
from stand.telemetry.filters import LogFilter, TraceFilter
from stand.telemetry.models import LogRecord
from stand.telemetry.store.metrics import StoreMetrics
from stand.telemetry.store.segment import Signal
from stand.telemetry.store.settings import RetentionSettings
from stand.telemetry.store.writer import StoreWriter
from stand.telemetry.time_range import NS_PER_SECOND

MAX_SEARCH_MS = 300
MAX_TRACE_MS = 50
MAX_FRESHNESS_MS = 1000
MAX_MEMORY_MIB = 100
LIVE_REQUESTS_PER_SECOND = 1000
HISTORY_SECONDS = 3000  # the stored records all lie within the default range of one hour
REPEAT_COUNT = 3

Params = dict[str, str]


class Report:
    def __init__(self) -> None:
        self.miss_count = 0

    def add_row(self, label: str, values: list[float], limit: float, unit: str) -> None:
        is_missed = max(values) >= limit
        self.miss_count += is_missed
        cells = "".join(f"{value:10.1f}" for value in values)
        print(f"{label:68.68}{cells:40} {unit}{f'  MISSED: limit {limit}' * is_missed}", flush=True)


def write_history(directory: Path, start_ns: int, end_ns: int, row_count: int) -> LogRecord:
    """Write `row_count` log records and spans with the store's writer; return the first record."""
    traffic, now_ns, settings = TrafficGenerator(seed=start_ns), start_ns, RetentionSettings()
    writer = StoreWriter(
        directory,
        StoreMetrics(),
        retention_seconds=settings.telemetry_retention_seconds,
        max_size_bytes=settings.telemetry_max_size_mb * 2**20,
        clock_ns=lambda: now_ns,
    )
    traffic.add_request(start_ns)
    first_record = traffic.records[0]
    record_count = span_count = 0
    with closing(writer):
        while min(record_count, span_count) < row_count:
            while len(traffic.records) < 1000:
                position = record_count + len(traffic.records)
                now_ns = start_ns + position * (end_ns - start_ns) // row_count
                traffic.add_request(now_ns, is_traced=span_count + len(traffic.spans) <= position)
            record_count += len(traffic.records)
            span_count += len(traffic.spans)
            for path, body in traffic.take_requests():
                signal: Signal = "logs" if path == LOGS_PATH else "spans"
                writer.write_batch(signal, body, CONTENT_TYPES[path])
    return first_record


def fill_data_directory(directory: Path, row_count: int) -> LogRecord:
    """Write the two halves of the history in two processes, and return the oldest record."""
    started_at, half_ns = time.monotonic(), HISTORY_SECONDS * NS_PER_SECOND // 2
    middle_ns = time.time_ns() - 60 * NS_PER_SECOND - half_ns
    older, newer = directory / "segments", directory / "newer"
    with ProcessPoolExecutor(2) as pool:
        oldest, _ = pool.map(
            write_history,
            (older, newer),
            (middle_ns - half_ns, middle_ns),
            (middle_ns, middle_ns + half_ns),
            [row_count // 2] * 2,
        )
    for path in newer.iterdir():
        path.rename(older / path.name)
    size_mib = sum(path.stat().st_size for path in older.iterdir()) / 2**20
    print(
        f"Wrote the history in {time.monotonic() - started_at:.0f} s: {size_mib:.0f} MiB on disk."
    )
    return oldest


async def check_record_count(backend: EmbeddedBackend, row_count: int) -> None:
    stored_count = (await backend.get_histogram(LogFilter())).total_count
    print(f"The store holds {stored_count} log records.")
    if stored_count < row_count:
        sys.exit(f"expected at least {row_count} log records, got {stored_count}")


def list_shared_cases() -> list[Params]:
    """Filters of both signals, with common, rare and absent values."""
    return [
        {},
        {"since": "5m"},
        *({"service": value} for value in ("shop", "worker", "absent")),
        *({"status": value} for value in ("200", "5xx", "503", "418")),
        *({"route": value} for value in ("/api/products/{id}", "/absent")),
        *({"min_duration": value} for value in ("1ms", "4s", "1h")),
        {"max_duration": "0.2ms"},
        {"service": "shop", "route": "/api/orders", "status": "5xx", "min_duration": "1s"},
    ]


def list_log_cases(oldest: LogRecord) -> list[Params]:
    request_id = oldest.fields["request_id"]
    texts = ("request", "payment timeout", request_id[:12], "/api/products/9999", "absent text")
    fields = (f"user_id={SCRAPER_USER_ID}", "user_id=500", "user_id=0", "method=GET", "absent=1")
    return [
        *list_shared_cases(),
        *({"level": value} for value in ("INFO", "ERROR", "DEBUG")),
        *({"request_id": value} for value in (request_id, "absent")),
        *({"trace_id": value} for value in (oldest.trace_id, "ab" * 16)),
        *({"text": value} for value in (*texts, "e", "zq", "ошибка")),
        *({"field": value} for value in fields),
        {"text": "/api/products", "service": "payment"},
        {"text": "request", "min_duration": "1h"},
        {"text": "timeout", "status": "200"},
    ]


async def measure_ms(query: Callable[[], Awaitable[object]]) -> float:
    durations = []
    for _ in range(REPEAT_COUNT):
        started_at = time.perf_counter()
        await query()
        durations.append((time.perf_counter() - started_at) * 1000)
    return statistics.median(durations)


def describe_case(params: Params) -> str:
    return " ".join(f"{name}={value}" for name, value in params.items()) or "no filter"


async def measure_queries(backend: EmbeddedBackend, oldest: LogRecord, report: Report) -> None:
    print(f"\n{'Logs':68}{'search':>10}{'histogram':>10}{'by status':>10}{'by user':>10}")
    for params in list_log_cases(oldest):
        log_filter = LogFilter.from_params(params)
        queries: list[Callable[[], Awaitable[object]]] = [
            partial(backend.search_logs, log_filter),
            partial(backend.get_histogram, log_filter),
            partial(backend.count_by_field, log_filter, "status"),
            partial(backend.count_by_field, log_filter, "user_id"),
        ]
        durations = [await measure_ms(query) for query in queries]
        report.add_row(describe_case(params), durations, MAX_SEARCH_MS, "ms")
    duration = await measure_ms(partial(backend.count_by_field, LogFilter(), "request_id"))
    report.add_row("counts by request_id, no filter", [duration], MAX_SEARCH_MS, "ms")

    print(f"\n{'Traces':68}{'newest':>10}{'slowest':>10}")
    names = ({"name": value} for value in ("SELECT", "reconcile", "absent"))
    for params in (*list_shared_cases(), *names, {"error": "1"}):
        search = partial(backend.search_traces, TraceFilter.from_params(params), 20)
        durations = [
            await measure_ms(partial(search, "newest")),
            await measure_ms(partial(search, "slowest")),
        ]
        report.add_row(describe_case(params), durations, MAX_SEARCH_MS, "ms")
    duration = await measure_ms(partial(backend.get_trace, oldest.trace_id))
    report.add_row("trace by id", [duration], MAX_TRACE_MS, "ms")


async def measure_live_traffic(
    store: StoreProcess, backend: EmbeddedBackend, seconds: int, report: Report
) -> None:
    """Send on a fixed schedule, so that a store that falls behind shows as growing delay."""
    traffic, delays_ms = TrafficGenerator(seed=2), []
    process = psutil.Process(store.process.pid)

    async def refresh_logs_view() -> None:
        for _ in range(seconds):
            await asyncio.gather(
                backend.search_logs(LogFilter()),
                backend.get_histogram(LogFilter()),
                backend.count_by_field(LogFilter(), "user_id"),
                asyncio.sleep(1),
            )

    viewer = asyncio.create_task(refresh_logs_view())
    started_at, cpu_seconds = time.monotonic(), sum(process.cpu_times()[:2])
    for index in range(round(seconds / FLUSH_SECONDS)):
        for _ in range(round(LIVE_REQUESTS_PER_SECOND * FLUSH_SECONDS)):
            trace_id = traffic.add_request(time.time_ns() - 5 * NS_PER_SECOND)
        requests = list(traffic.take_requests())
        # The first request of this batch ended here, and has waited for the flush since.
        batch_started_at = started_at + index * FLUSH_SECONDS
        await asyncio.sleep(batch_started_at + FLUSH_SECONDS - time.monotonic())
        await asyncio.to_thread(store.send_requests, requests)
        # The store responds after the commit, so the first query must find the data.
        await backend.get_trace(trace_id)
        if not await backend.search_logs(LogFilter(trace_id=trace_id)):
            sys.exit(f"the logs of the trace {trace_id} were accepted, but are not searchable")
        delays_ms.append((time.monotonic() - batch_started_at) * 1000)
    cpu_share = (sum(process.cpu_times()[:2]) - cpu_seconds) / (time.monotonic() - started_at)
    await viewer
    print(
        f"\n{LIVE_REQUESTS_PER_SECOND} requests a second for {seconds} s, with the logs view open"
    )
    print(f"The store used {cpu_share:.2f} CPU cores.")
    label = f"time until searchable, with the {FLUSH_SECONDS} s flush: median, maximum"
    report.add_row(label, [statistics.median(delays_ms), max(delays_ms)], MAX_FRESHNESS_MS, "ms")


async def run_benchmark(
    directory: str, store: StoreProcess, oldest: LogRecord, row_count: int, live_seconds: int
) -> Report:
    report, process, peak_bytes = Report(), psutil.Process(store.process.pid), 0

    async def sample_memory() -> None:
        nonlocal peak_bytes
        while True:
            peak_bytes = max(peak_bytes, process.memory_info().rss)
            await asyncio.sleep(0.02)

    sampler = asyncio.create_task(sample_memory())
    async with TelemetryClient(
        Folder(Path(directory), {"STAND_TELEMETRY_URL": store.url})
    ) as client:
        await check_record_count(client.embedded_backend, row_count)
        await measure_queries(client.embedded_backend, oldest, report)
        await measure_live_traffic(store, client.embedded_backend, live_seconds, report)
    sampler.cancel()
    report.add_row("peak resident memory of the store", [peak_bytes / 2**20], MAX_MEMORY_MIB, "MiB")
    return report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="log records, and spans")
    parser.add_argument("--live-seconds", type=int, default=20)
    arguments = parser.parse_args()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    with tempfile.TemporaryDirectory() as directory:
        oldest = fill_data_directory(Path(directory), arguments.rows)
        with run_store(Path(directory), port) as store:
            report = asyncio.run(
                run_benchmark(directory, store, oldest, arguments.rows, arguments.live_seconds)
            )
    print(f"\nMissed targets: {report.miss_count}")
    sys.exit(1 if report.miss_count else 0)


if __name__ == "__main__":
    main()

"""The store's writer and queries on real SQLite files, against a plain scan of the same data."""

import json
import time
from collections import Counter
from contextlib import closing
from random import Random

import pytest

from devtools.telemetry_benchmark.traffic import (
    CONTENT_TYPES,
    LOGS_PATH,
    SCRAPER_USER_ID,
    encode_records,
)
from stand.telemetry.filters import LogFilter, TraceFilter
from stand.telemetry.models import LogRecord, SpanLink
from stand.telemetry.results import summarize_matches
from stand.telemetry.store import log_queries, log_selection, trace_queries
from stand.telemetry.store.metrics import StoreMetrics
from stand.telemetry.store.payloads import PayloadError
from stand.telemetry.store.segment import open_snapshot
from stand.telemetry.store.writer import MAX_ROW_BYTES, StoreWriter
from tests.support.telemetry_samples import Sample

MIB = 2**20
SECOND = 10**9


class Store:
    def __init__(self, directory, max_size_bytes=64 * MIB, retention_seconds=7200):
        self.now_ns, self.metrics = time.time_ns(), StoreMetrics()
        self.writer = StoreWriter(
            directory,
            self.metrics,
            retention_seconds=retention_seconds,
            max_size_bytes=max_size_bytes,
            clock_ns=lambda: self.now_ns,
        )
        self.close = self.writer.close

    def write_requests(self, requests):
        for path, body in requests:
            signal = "logs" if path == LOGS_PATH else "spans"
            self.writer.write_batch(signal, body, CONTENT_TYPES[path])

    def write_lines(self, *lines, age_seconds=1):
        time_ns = self.now_ns - age_seconds * SECOND
        records = [LogRecord(time_ns, "shop", "INFO", line) for line in lines]
        self.write_requests([(LOGS_PATH, encode_records(records))])

    def run_query(self, query, *arguments, **options):
        deadline = time.monotonic() + 60
        with open_snapshot(self.writer.segments, self.writer.cutoff_ns, deadline) as snapshot:
            return query(snapshot, *arguments, **options)

    def get_lines(self):
        records = self.run_query(log_queries.search_logs, LogFilter(), 5000)
        return sorted(record.line for record in records)

    def get_drop_count(self, reason, signal="logs"):
        labels = {"signal": signal, "reason": reason}
        return self.metrics.registry.get_sample_value("telemetry_store_dropped_total", labels)


@pytest.fixture(scope="module")
def sample():
    return Sample(request_count=600)


@pytest.fixture(scope="module")
def filled_store(sample, tmp_path_factory):
    """The batches arrive out of order and fill several segments, so traces cross segments."""
    with closing(Store(tmp_path_factory.mktemp("store"), max_size_bytes=6 * MIB)) as store:
        store.write_requests(Random(1).sample(sample.requests, len(sample.requests)))
        assert len(store.writer.segments) >= 3
        yield store


@pytest.fixture
def empty_store(tmp_path):
    with closing(Store(tmp_path)) as store:
        yield store


@pytest.mark.parametrize("max_direct_read_count", [0, 2000])
def test_log_queries_agree_with_a_scan(filled_store, sample, monkeypatch, max_direct_read_count):
    monkeypatch.setattr(log_selection, "MAX_DIRECT_READ_COUNT", max_direct_read_count)
    for log_filter in sample.list_log_filters():
        expected = sample.select_records(log_filter)
        for limit in (7, 5000):
            found = filled_store.run_query(log_queries.search_logs, log_filter, limit)
            assert found == expected[:limit], log_filter

        histogram = filled_store.run_query(log_queries.get_histogram, log_filter)
        step = histogram.step_seconds
        assert {
            (bucket.start_seconds, level): count
            for bucket in histogram.buckets
            for level, count in bucket.counts.items()
        } == Counter((item.time_ns // SECOND // step * step, item.level) for item in expected)

        for field in ("status", "user_id"):
            counts = Counter(str(item.fields[field]) for item in expected if field in item.fields)
            result = filled_store.run_query(
                log_queries.count_by_field, log_filter, field, 5, exact=False
            )
            assert result.counts == sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:5]
            assert not result.is_estimate


def test_any_substring_of_a_line_finds_it(filled_store, sample, random):
    for record in [*sample.unusual_records, *random.sample(sample.records, 20)]:
        start = random.randrange(len(record.line))
        text = record.line[start : start + random.choice([1, 2, 3, 8, 200])]
        log_filter = LogFilter(text=text)
        expected = sample.select_records(log_filter)
        assert record in expected
        assert filled_store.run_query(log_queries.search_logs, log_filter, 5000) == expected, text


@pytest.mark.parametrize("order", ["newest", "slowest"])
def test_trace_search_agrees_with_a_scan(filled_store, sample, order):
    for trace_filter in sample.list_trace_filters():
        interval_ns = trace_filter.time_range.resolve_ns()
        expected = summarize_matches(sample.traces.values(), trace_filter, interval_ns, order)
        found = filled_store.run_query(trace_queries.search_traces, trace_filter, 5, order)
        if order == "newest":
            # The newest traces are those with the newest matching span.
            newest_ids = sample.list_newest_trace_ids(trace_filter)[:5]
            expected = [summary for summary in expected if summary.trace_id in newest_ids]
        assert found == expected[:5], trace_filter


def test_order_and_worker_traces_link_both_ways(filled_store):
    [summary] = filled_store.run_query(
        trace_queries.search_traces, TraceFilter(service="worker"), 1, "newest"
    )
    [job] = filled_store.run_query(trace_queries.get_trace, summary.trace_id)
    root, *children = filled_store.run_query(trace_queries.get_trace, job.links[0].trace_id)
    assert (root.name, root.status_message) == ("POST /api/orders", "payment timeout")
    assert root.linked_from == (SpanLink(job.trace_id, job.span_id),)
    assert [event.name for event in root.events] == ["retries exhausted"]
    assert sum(span.service == "payment" for span in children) == 4


@pytest.mark.parametrize("conditions", [{}, {"text": "/api/orders"}])
def test_large_aggregate_is_a_marked_estimate(filled_store, sample, monkeypatch, conditions):
    monkeypatch.setattr(log_queries, "MAX_EXACT_COUNT", 300 if not conditions else 80)
    monkeypatch.setattr(log_queries, "PILOT_SAMPLE_SIZE", 250)
    log_filter = LogFilter(**conditions)
    count = log_queries.count_by_field
    exact = filled_store.run_query(count, log_filter, "user_id", 1, exact=True)
    estimate = filled_store.run_query(count, log_filter, "user_id", 1, exact=False)
    assert (exact.is_estimate, estimate.is_estimate) == (False, True)
    assert exact.counts[0][0] == str(SCRAPER_USER_ID)
    assert estimate.counts == [(str(SCRAPER_USER_ID), pytest.approx(exact.counts[0][1], rel=0.4))]
    # One occurrence in a sample says nothing about a value's count.
    assert filled_store.run_query(count, log_filter, "request_id", 5, exact=False).counts == []


def test_rare_matches_are_counted_exactly_in_a_large_store(filled_store, sample, monkeypatch):
    monkeypatch.setattr(log_queries, "MAX_EXACT_COUNT", 300)
    monkeypatch.setattr(log_queries, "PILOT_SAMPLE_SIZE", 100)
    log_filter = LogFilter(text="payment timeout")
    histogram = filled_store.run_query(log_queries.get_histogram, log_filter)
    assert not histogram.is_estimate
    assert histogram.total_count == len(sample.select_records(log_filter))


def test_size_limit_deletes_the_oldest_data_and_counts_it(tmp_path):
    with closing(Store(tmp_path, max_size_bytes=2 * MIB)) as store:
        lines = [f"{index:04} {'x' * 5000}" for index in range(800)]
        for start in range(0, len(lines), 20):
            store.write_lines(*lines[start : start + 20])
            assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 2 * MIB
        drop_count = round(store.get_drop_count("size_limit"))
        assert 0 < drop_count < len(lines) - 100
        assert store.get_lines() == lines[drop_count:]


def test_age_limit_hides_old_data_at_once_and_then_deletes_it(tmp_path):
    with closing(Store(tmp_path, retention_seconds=100)) as store:
        store.write_lines("older", age_seconds=90)
        store.write_lines("newer")
        store.now_ns += 20 * SECOND
        assert store.get_lines() == ["newer"]
        store.now_ns += 100 * SECOND
        store.writer.enforce_limits()
        assert (list(tmp_path.iterdir()), store.get_drop_count("age_limit")) == ([], 2)
        store.write_lines("after expiry", age_seconds=0)
        assert len(store.writer.segments) == 1


def test_unacceptable_rows_are_counted_and_the_rest_is_stored(empty_store):
    store = empty_store
    store.write_lines("old", age_seconds=7201)
    store.write_lines("future", age_seconds=-601)
    for _ in range(2):
        store.write_lines("x" * (MAX_ROW_BYTES + 1), "kept")
    assert store.get_lines() == ["kept"]
    reasons = ("too_old", "in_future", "too_large", "duplicate")
    assert list(map(store.get_drop_count, reasons)) == [1, 1, 1, 2]


def test_invalid_span_rolls_back_its_whole_request(empty_store):
    store = empty_store
    span = {"traceId": "ab" * 16, "spanId": "cd" * 8, "startTimeUnixNano": store.now_ns}
    spans = [span] * 600 + [span | {"traceId": "ab"}]
    body = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}).encode()
    with pytest.raises(PayloadError, match="trace_id must be 16 bytes"):
        store.writer.write_batch("spans", body, "application/json")
    assert store.run_query(trace_queries.get_trace, "ab" * 16) == []


@pytest.mark.parametrize("content", [b"", b"not a database" * 100])
def test_unreadable_segment_is_deleted_and_the_others_are_kept(tmp_path, content):
    with closing(Store(tmp_path)) as store:
        store.write_lines("kept")
    unreadable = tmp_path / f"segment-v1-{time.time_ns()}.sqlite"
    unreadable.write_bytes(content)
    with closing(Store(tmp_path)) as store:
        store.write_lines("new")
        assert store.get_lines() == ["kept", "new"]
        assert (
            store.metrics.registry.get_sample_value("telemetry_store_corrupt_segments_total") == 1
        )
    assert not unreadable.exists()

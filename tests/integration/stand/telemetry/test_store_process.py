"""The embedded store as a process: ingest, access control, limits and recovery."""

import asyncio
import gzip
import sqlite3
import time
from contextlib import closing

import httpx
import psutil
import pytest

from devtools.telemetry_benchmark.traffic import (
    CONTENT_TYPES,
    LOGS_PATH,
    SPANS_PATH,
    TrafficGenerator,
    encode_records,
)
from servicekit.polling import wait_until
from stand.folder import Folder
from stand.telemetry.client import TelemetryClient
from stand.telemetry.errors import BackendUnavailableError
from stand.telemetry.filters import LogFilter
from stand.telemetry.models import LogRecord
from stand.telemetry.store.payloads import MAX_BODY_BYTES
from stand.telemetry.tail import tail_logs

JSON = {"Content-Type": "application/json"}
PROTOBUF = {"Content-Type": "application/x-protobuf"}
GZIP = {"Content-Encoding": "gzip"}
QUERY_PATHS = ["logs", "logs/histogram", "logs/counts?by=client", "traces", f"traces/{'ab' * 16}"]


def make_push(line, age_seconds=1):
    record = LogRecord(time.time_ns() - age_seconds * 10**9, "shop", "INFO", line)
    return LOGS_PATH, encode_records([record])


def create_client(store, tmp_path, **variables):
    return TelemetryClient(Folder(tmp_path, {"STAND_TELEMETRY_URL": store.url, **variables}))


def test_gzip_requests_are_searchable_once_acknowledged(store):
    traffic = TrafficGenerator()
    trace_id = traffic.add_request(time.time_ns() - 10**10)
    span_count = len(traffic.spans)
    for path, body in traffic.take_requests():
        headers = {"Content-Type": CONTENT_TYPES[path], **GZIP}
        store.http.post(path, content=gzip.compress(body), headers=headers).raise_for_status()
    assert len(store.http.get(f"/admin/traces/{trace_id}").json()) == span_count
    assert len(store.http.get("/admin/logs", params={"trace_id": trace_id}).json()) == 1
    assert "http_" not in store.http.get("/metrics").text


def test_otlp_json_and_structured_metadata_are_accepted(store):
    now = str(time.time_ns())
    span = {"traceId": "0f" * 16, "spanId": "cd" * 8, "name": "x", "startTimeUnixNano": now}
    export = {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}
    push = {"streams": [{"stream": {}, "values": [[now, "with metadata", {"key": "value"}]]}]}
    assert store.http.post(SPANS_PATH, json=export).json() == {}
    assert store.http.post(LOGS_PATH, json=push).status_code == 204
    assert store.http.get(f"/admin/traces/{'0f' * 16}").json()[0]["span_id"] == "cd" * 8
    assert (
        store.http.get("/admin/logs?text=with metadata").json()[0]["service"] == "unknown_service"
    )


def encode_entry(entry):
    return b'{"streams": [{"stream": {"service": "shop"}, "values": [%b]}]}' % entry


INVALID_REQUESTS = {
    "truncated JSON": (LOGS_PATH, JSON, b'{"streams": [', 400, "not a valid Loki push"),
    "no streams": (LOGS_PATH, JSON, b"{}", 400, "field `streams`"),
    "bad timestamp": (LOGS_PATH, JSON, encode_entry(b'["now", "x"]'), 400, "values[0][0]"),
    "bad line": (LOGS_PATH, JSON, encode_entry(b'["1", 5]'), 400, "values[0][1]"),
    "surrogate": (LOGS_PATH, JSON, encode_entry(b'["1", "\\ud800"]'), 400, "not a valid Loki push"),
    "deep push": (LOGS_PATH, JSON, b"[" * 100_000, 400, "not a valid Loki push"),
    "not UTF-8": (LOGS_PATH, JSON, encode_entry(b'["1", "\xff"]'), 400, "UTF-8"),
    "form": (LOGS_PATH, {"Content-Type": "text/plain"}, b"{}", 415, "Content-Type"),
    "brotli": (LOGS_PATH, JSON | {"Content-Encoding": "br"}, b"{}", 415, "Content-Encoding"),
    "large": (LOGS_PATH, JSON, b" " * (MAX_BODY_BYTES + 1), 413, str(MAX_BODY_BYTES)),
    "expands": (SPANS_PATH, PROTOBUF | GZIP, gzip.compress(bytes(2 * MAX_BODY_BYTES)), 413, "most"),
    "truncated gzip": (SPANS_PATH, PROTOBUF | GZIP, gzip.compress(b"x" * 99)[:-9], 400, "gzip"),
    "bad protobuf": (SPANS_PATH, PROTOBUF, b"\xff\xff\xff", 400, "OTLP"),
    "JSON array": (SPANS_PATH, JSON, b"[]", 400, "OTLP"),
    "JSON id": (SPANS_PATH, JSON, b'{"traceId": 5}', 400, "OTLP"),
    "JSON type": (SPANS_PATH, JSON, b'{"resourceSpans": [5]}', 400, "OTLP"),
    "deep export": (SPANS_PATH, JSON, b"[" * 100_000, 400, "OTLP"),
}


@pytest.mark.parametrize("case", INVALID_REQUESTS)
def test_invalid_request_is_rejected_with_its_cause_and_counted(store, case):
    path, headers, body, status, cause = INVALID_REQUESTS[case]
    metric = "telemetry_store_rejected_requests_total"
    count_before = store.get_metric(metric, status=str(status))
    response = store.http.post(path, content=body, headers=headers)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True), (
        response.text
    )
    assert store.get_metric(metric, status=str(status)) == count_before + 1


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("logs?status=9", "status"),
        ("logs?limit=0", "limit"),
        ("logs/counts?by=a;b", "field"),
        ("traces?level=INFO", "level"),
        ("traces/xyz", "trace_id"),
    ],
)
def test_invalid_query_is_rejected_by_name(store, query, name):
    response = store.http.get(f"/admin/{query}")
    assert response.status_code == 400
    assert name in response.json()["detail"]


@pytest.mark.parametrize("headers", [{"Host": "other.example"}, {"Origin": "http://other.example"}])
def test_foreign_page_can_neither_query_nor_ingest(store, headers):
    responses = [store.http.get(f"/admin/{path}", headers=headers) for path in QUERY_PATHS]
    responses += [store.http.post(path, json={}, headers=headers) for path in CONTENT_TYPES]
    assert {response.status_code for response in responses} == {403}


def test_compose_service_name_is_an_accepted_host(store):
    path, body = make_push("from a container")
    assert store.http.post(path, content=body, headers=JSON | {"Host": "telemetry:8004"}).is_success


async def test_token_guards_queries_and_the_store_stays_on_loopback(start_store, tmp_path):
    store = start_store(ADMIN_TOKEN="secret", BIND_ADDR="0.0.0.0")
    store.send_requests([make_push("private")])
    assert {store.http.get(f"/admin/{path}").status_code for path in QUERY_PATHS} == {401}
    async with create_client(store, tmp_path, ADMIN_TOKEN="secret") as client:
        assert len(await client.embedded_backend.search_logs(LogFilter())) == 1
    async with create_client(store, tmp_path, ADMIN_TOKEN="wrong") as client:
        with pytest.raises(BackendUnavailableError, match="ADMIN_TOKEN"):
            await client.embedded_backend.search_logs(LogFilter())
    connections = psutil.Process(store.process.pid).net_connections()
    assert {item.laddr.ip for item in connections if item.status == "LISTEN"} == {"127.0.0.1"}


def test_acknowledged_data_survives_a_kill_and_a_restart(start_store):
    lines = []
    for stop in ("kill", "terminate", "terminate"):
        store = start_store()
        assert [item["line"] for item in store.http.get("/admin/logs").json()] == lines
        lines.insert(0, f"line {len(lines)}")
        store.send_requests([make_push(lines[0])])
        getattr(store.process, stop)()
        store.process.wait()


def test_open_reader_does_not_block_ingest_and_corruption_is_repaired(start_store, tmp_path):
    store = start_store()
    store.send_requests([make_push("first")])
    [path] = tmp_path.glob("segments/*.sqlite")
    with closing(sqlite3.connect(path)) as reader:
        reader.execute("BEGIN")
        assert reader.execute("SELECT count(*) FROM logs").fetchone() == (1,)
        store.send_requests([make_push("second")])
        reader.rollback()
        reader.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    path.write_bytes(bytes(path.stat().st_size))
    assert "corrupt segment was deleted" in store.http.get("/admin/logs").json()["detail"]
    store.send_requests([make_push("third")])
    assert [item["line"] for item in store.http.get("/admin/logs").json()] == ["third"]


async def test_backlog_is_bounded_and_the_store_recovers(store):
    release = asyncio.Event()

    async def send_unfinished_body():
        yield b" " * (MAX_BODY_BYTES - 100)
        await release.wait()
        yield b'{"streams": []}'

    async with httpx.AsyncClient(base_url=store.url, trust_env=False, timeout=60) as http:
        uploads = asyncio.gather(
            *(http.post(LOGS_PATH, content=send_unfinished_body(), headers=JSON) for _ in range(4))
        )
        metric = "telemetry_store_rejected_requests_total"
        assert await wait_until(lambda: store.get_metric(metric, status="429"), timeout=30)
        release.set()
        assert {response.status_code for response in await uploads} == {204, 429}
    store.send_requests([make_push("after the backlog")])


async def test_tail_yields_each_record_once_even_if_it_arrives_late(store, tmp_path):
    store.send_requests([make_push("tail: history", age_seconds=60)])
    async with create_client(store, tmp_path) as client:
        tail = tail_logs(client.embedded_backend, LogFilter(text="tail:"))
        batches = [await anext(tail)]
        store.send_requests([make_push("tail: new", age_seconds=0)])
        batches.append(await anext(tail))
        store.send_requests([make_push("tail: late", age_seconds=2)])
        batches += [await anext(tail), await anext(tail)]
    lines = [[record.line for record in batch] for batch in batches]
    assert lines == [["tail: history"], ["tail: new"], ["tail: late"], []]

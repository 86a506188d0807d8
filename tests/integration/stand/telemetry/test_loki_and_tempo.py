"""Real Loki and Tempo give the same answers as the embedded store to the same traffic.

These back ends run the LogQL and TraceQL that the views show, so that is tested too.
The tests are skipped unless `loki` and `tempo` are on PATH.
"""

import os
import shutil
import subprocess
from contextlib import ExitStack

import httpx
import pytest

from devtools.telemetry_benchmark.traffic import CONTENT_TYPES, LOGS_PATH
from servicekit.polling import block_until, wait_until
from stand.folder import Folder
from stand.telemetry.backends import tempo as tempo_module
from stand.telemetry.client import TelemetryClient
from stand.telemetry.errors import TraceNotFoundError
from stand.telemetry.filters import LogFilter, TraceFilter
from tests.support import ROOT
from tests.support.telemetry_samples import Sample

pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(
        not (shutil.which("loki") and shutil.which("tempo")), reason="needs loki and tempo on PATH"
    ),
]


@pytest.fixture(scope="module")
def urls(ports, tmp_path_factory):
    """Start both servers with the project's configuration files."""
    otlp_port = ports.pop()
    urls = {"otlp": f"http://127.0.0.1:{otlp_port}"}
    with ExitStack() as servers:
        for name in ("loki", "tempo"):
            variables = {
                "LISTEN_ADDR": "127.0.0.1",
                "HTTP_PORT": ports.pop(),
                "GRPC_PORT": ports.pop(),
                "OTLP_PORT": otlp_port,
                "DATA_DIR": tmp_path_factory.mktemp(name),
            }
            process = subprocess.Popen(
                [name, f"-config.file={ROOT / name / name}.yml", "-config.expand-env=true"],
                env={"PATH": os.environ["PATH"]}
                | {f"{name.upper()}_{key}": str(value) for key, value in variables.items()},
                cwd=variables["DATA_DIR"],
            )
            servers.enter_context(process)
            servers.callback(process.kill)
            urls[name] = f"http://127.0.0.1:{variables['HTTP_PORT']}"

        def are_ready():
            try:
                return all(
                    httpx.get(f"{urls[name]}/ready", trust_env=False).is_success
                    for name in ("loki", "tempo")
                )
            except httpx.TransportError:
                return False

        assert block_until(are_ready, timeout=180, interval=0.5)
        yield urls


@pytest.fixture(scope="module")
def sample(store, urls):
    # Tempo's search ignores the part of a trace that is over two minutes old when it arrives.
    sample = Sample(request_count=470, duration_seconds=30)
    store.send_requests(sample.requests)
    with httpx.Client(trust_env=False, timeout=60) as http:
        for path, body in sample.requests:
            url = urls["loki" if path == LOGS_PATH else "otlp"] + path
            headers = {"Content-Type": CONTENT_TYPES[path]}
            http.post(url, content=body, headers=headers).raise_for_status()
    return sample


@pytest.fixture
async def client(store, urls, tmp_path):
    variables = {f"STAND_{name.upper()}_URL": url for name, url in urls.items()}
    directory = Folder(tmp_path, variables | {"STAND_TELEMETRY_URL": store.url})
    async with TelemetryClient(directory) as client:
        yield client


@pytest.fixture
async def loki(client, sample):
    backend = await client.select_log_backend()
    assert backend.name == "loki"
    return backend


@pytest.fixture
async def tempo(client, sample, urls):
    backend = await client.select_trace_backend()
    assert backend.name == "tempo"

    def has_all_traces():
        # Without a range, Tempo searches only the last few minutes of arrivals.
        start = sample.start_ns // 10**9
        params = {"q": "{}", "limit": 1000, "start": start, "end": start + 600}
        response = httpx.get(
            f"{urls['tempo']}/api/search", params=params, trust_env=False, timeout=60
        )
        return len(response.json().get("traces", ())) == len(sample.traces)

    assert await wait_until(has_all_traces, timeout=120, interval=2)
    return backend


def get_filled_buckets(histogram):
    """A relative range moves between two queries, and the empty buckets at its ends with it."""
    return histogram.step_seconds, [bucket for bucket in histogram.buckets if bucket.counts]


async def test_log_searches_and_histograms_agree(client, loki, sample):
    embedded = client.embedded_backend
    for log_filter in sample.list_log_filters():
        for limit in (7, 5000):
            expected = await embedded.search_logs(log_filter, limit)
            assert await loki.search_logs(log_filter, limit) == expected, log_filter
        expected = get_filled_buckets(await embedded.get_histogram(log_filter))
        assert get_filled_buckets(await loki.get_histogram(log_filter)) == expected, log_filter


async def test_counts_by_field_agree(client, loki, sample):
    fields = ("service", "level", "route", "msg", "error", "cached", "ratio", "absent")
    cases = [(LogFilter(), field) for field in (*fields, "path")]
    cases += [
        (item, field) for item in sample.list_log_filters() for field in ("status", "user_id")
    ]
    for log_filter, field in cases:
        expected = await client.embedded_backend.count_by_field(log_filter, field, 400)
        assert await loki.count_by_field(log_filter, field, 400) == expected, (log_filter, field)


async def test_loki_counts_a_field_with_more_values_than_its_series_limit(loki, sample):
    assert len({record.fields.get("request_id") for record in sample.records}) > 500
    for since in ("10m", "5h"):
        result = await loki.count_by_field(LogFilter.from_params({"since": since}), "request_id", 3)
        assert [count for _, count in result.counts] == [1, 1, 1]


@pytest.mark.parametrize("order", ["newest", "slowest"])
async def test_trace_searches_agree(client, tempo, sample, order):
    for trace_filter in sample.list_trace_filters():
        expected = await client.embedded_backend.search_traces(trace_filter, 8, order)
        assert await tempo.search_traces(trace_filter, 8, order) == expected, trace_filter


@pytest.mark.parametrize("order", ["newest", "slowest"])
async def test_trace_searches_agree_beyond_one_page(client, tempo, order, monkeypatch):
    """The filter matches root spans, since Tempo picks its newest page by the traces' start."""
    monkeypatch.setattr(tempo_module, "PAGE_SIZE", 40)
    trace_filter = TraceFilter(route="/api/products")
    expected = await client.embedded_backend.search_traces(trace_filter, 8, order)
    assert await tempo.search_traces(trace_filter, 8, order) == expected


async def test_traces_and_their_links_agree(client, tempo, sample):
    linked_count = 0
    for trace_id, stored in sample.traces.items():
        if stored[0].name.startswith("GET"):
            continue  # these have no links, events or errors
        spans = await tempo.get_trace(trace_id)
        assert spans == await client.embedded_backend.get_trace(trace_id)
        linked_count += len(spans[0].linked_from)
    assert linked_count == sum(spans[0].service == "worker" for spans in sample.traces.values()) > 0
    for backend in (tempo, client.embedded_backend):
        with pytest.raises(TraceNotFoundError):
            await backend.get_trace("ab" * 16)

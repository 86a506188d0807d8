"""`stand search`, `stand trace` and `stand alerts` over a real store."""

import json
import re
import select
import signal
import subprocess
import sys

import pytest
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status
from typer.testing import CliRunner

from devtools.telemetry_benchmark.traffic import SCRAPER_USER_ID, SPANS_PATH, encode_spans
from stand.cli.app import app
from stand.errors import StandError
from stand.telemetry.filters import LogFilter
from tests.support import ROOT
from tests.support.telemetry_samples import HOSTILE_TEXT, Sample

ESCAPED_TEXT = r"[red]x[/red] <b> \x1b[2J\r\n\u202e"


@pytest.fixture(scope="module")
def sample(store):
    sample = Sample(request_count=300)
    store.send_requests(sample.requests)
    return sample


@pytest.fixture
def variables(store, sample, ports, tmp_path):
    """Every service but the store is at a reserved port on which nothing listens."""
    absent = {f"{name}_PORT": str(ports[0]) for name in ("LOKI", "TEMPO", "PROMETHEUS")}
    directories = {"STAND_DIR": str(tmp_path), "STAND_DATA": str(tmp_path)}
    return absent | directories | {"STAND_TELEMETRY_URL": store.url, "COLUMNS": "120"}


@pytest.fixture
def run_cli(variables):
    def run_cli(*arguments, **overrides):
        environment = variables | overrides
        result = CliRunner().invoke(app, arguments, env=environment, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if "--json" in arguments else result

    return run_cli


def test_log_search_prints_the_records_and_the_logql(run_cli, sample):
    filters = ("--service", "shop", "--status", "504", "--route", "/api/orders", "--since", "5m")
    expected = sample.select_records(LogFilter(status="504"))
    assert run_cli("search", "logs", *filters, "--json") == [
        json.loads(record.line) | {"service": "shop"} for record in expected
    ]
    result = run_cli("search", "logs", *filters, "--error")
    assert '{service="shop", level="ERROR"} | json | status="504"' in result.stderr
    for line, record in zip(result.stdout.splitlines(), expected, strict=True):
        assert re.search(f'POST /api/orders 504 .*"payment timeout".*{record.trace_id}', line)
    assert run_cli("search", "logs", "--status", "418", "--json") == []


def test_counts_name_the_busiest_user_and_the_histogram_adds_up(run_cli, sample):
    count = len(sample.select_records(LogFilter(fields=(("user_id", str(SCRAPER_USER_ID)),))))
    result = run_cli("search", "logs", "--count-by", "user_id", "--limit", "1")
    assert result.stdout.split() == ["count", "user_id", str(count), str(SCRAPER_USER_ID)]
    result = run_cli("search", "logs", "--field", f"user_id={SCRAPER_USER_ID}", "--histogram")
    assert sum(map(int, re.findall(r":\d\d +(\d+) ", result.stdout))) == count


def test_slowest_trace_is_drawn_with_its_retries_zombies_and_link(run_cli, sample):
    [slowest] = run_cli("search", "traces", "--slowest", "--limit", "1", "--json")
    trace_id = slowest["trace_id"]
    assert slowest["duration_ms"] == max(spans[0].duration_ms for spans in sample.traces.values())
    assert trace_id in run_cli("search", "traces", "--error", "--min-duration", "1s").stdout

    waterfall = run_cli("trace", trace_id).stdout
    assert re.findall(r"POST → /pay .*█ +attempt (\d)/4", waterfall) == ["1", "2", "3", "4"]
    assert len(re.findall(r"POST /pay .*█░", waterfall)) == waterfall.count("outlives parent") == 4
    [job_id] = re.findall(r"continues in: stand trace (\w+)", waterfall)
    assert f"caused by: stand trace {trace_id}" in run_cli("trace", job_id).stdout

    root, *children = run_cli("trace", trace_id, "--json")
    expected = {"name": "POST /api/orders", "service": "shop", "parent_span_id": None}
    assert (
        expected | {"status": "error", "duration_ms": slowest["duration_ms"]}
    ).items() <= root.items()
    assert children[0]["parent_span_id"] == root["span_id"]


def test_traces_can_be_found_by_a_log_filter(run_cli, sample):
    record = sample.select_records(LogFilter(status="201"))[0]
    found = run_cli("search", "traces", "--request-id", record.fields["request_id"], "--json")
    assert [summary["trace_id"] for summary in found] == [record.trace_id]


def test_control_characters_and_markup_are_printed_as_text(run_cli, store, sample):
    times = {"start_time_unix_nano": sample.start_ns, "end_time_unix_nano": sample.start_ns}
    status = Status(code=Status.STATUS_CODE_ERROR, message=HOSTILE_TEXT)
    span = Span(trace_id=b"\1" * 16, span_id=b"\1" * 8, name=HOSTILE_TEXT, status=status, **times)
    span.events.add(name=HOSTILE_TEXT)
    span.attributes.add(key=HOSTILE_TEXT).value.string_value = HOSTILE_TEXT
    store.send_requests([(SPANS_PATH, encode_spans(HOSTILE_TEXT, [span]))])
    for arguments in (
        ("search", "logs", "--request-id", HOSTILE_TEXT),
        ("search", "logs", "--count-by", "msg"),
        ("search", "traces", "--name", HOSTILE_TEXT),
        ("trace", "01" * 16, "--attributes"),
    ):
        result = run_cli(*arguments)
        assert ESCAPED_TEXT in result.stdout
        assert (result.stdout + result.stderr).replace("\n", "").isprintable()
    [record] = run_cli("search", "logs", "--request-id", HOSTILE_TEXT, "--json")
    assert record["msg"] == HOSTILE_TEXT


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("search logs --since soon", "since must be .* got 'soon'"),
        ("search logs --limit 5001", "limit must be from 1 to 5000, got 5001"),
        ("search logs --count-by a.b", "field name must be .* got 'a.b'"),
        ("search logs --error --level INFO", "--error contradicts --level"),
        ("search logs --follow --histogram", "only one of"),
        ("search traces --min-duration long", "min_duration must be .* got 'long'"),
        ("search traces --name SELECT --text x", "--name cannot be combined"),
        ("trace ../healthz", "trace_id must be 32 hexadecimal digits"),
        (f"trace {'ab' * 16}", "was not found"),
        ("alerts", "prometheus is not reachable"),
    ],
)
def test_error_names_its_cause(run_cli, command, message):
    with pytest.raises(StandError, match=message):
        run_cli(*command.split())


def test_follow_prints_json_lines_and_stops_on_interrupt(variables):
    command = [sys.executable, "-m", "stand", "search", "logs", "-f", "--json", "--status", "504"]
    with subprocess.Popen(command, env=variables, cwd=ROOT, stdout=subprocess.PIPE) as process:
        try:
            assert select.select([process.stdout], [], [], 60)[0]
            assert json.loads(process.stdout.readline())["status"] == 504
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 128 + signal.SIGINT
        finally:
            process.kill()

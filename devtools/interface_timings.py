"""Time each command and console view, on a stand after a lesson and after ten times as much.

python -m devtools.interface_timings [hour]

With `hour`, it times only the views, after an hour of traffic.
"""

import json
import shlex
import sys
import time
from statistics import median
from typing import Any

import psutil

from devtools.money_speed import store_more_history
from devtools.telemetry_benchmark.traffic import CONTENT_TYPES, TrafficGenerator
from stand.engine.result import Result
from tests.support import ROOT, Stand, run_stand
from tests.support.console import open_browser

Durations = dict[str, float]  # in milliseconds, by command or view
Placeholders = dict[str, object]  # for the braces in COMMANDS and VIEWS

EXTRA_SERVICES = ("console", "prometheus", "telemetry")
REPEAT_COUNT = 3
PAGE_COUNT = 25
# Of one lesson. The large stand has ten times as many, and ten times the orders and charges.
REQUEST_COUNT, HISTORY_ENTRY_COUNT, RESULT_FILE_COUNT = 10_000, 100, 250
COMMANDS = """--help
status
config
set cache_ttl=30
preset naive
reset
logs shop
psql -c 'SELECT 1'
redis-cli PING
provider status
release list
release status
release diff 1.1.0
history
course
drill
exercise list
incident list
search logs --status 5xx --since 1h
search traces --min-duration 1s --since 1h
trace {trace_id}
alerts
dead-letters
audit --after-order {last_order}
audit
grade {results} --csv {results}.csv""".splitlines()
SERVICE_COMMANDS = """pause payment
resume payment
kill payment
start payment
restart shop
release deploy 1.1.0
release rollback
incident start flaky-payment --seed 1
incident status
incident hint
incident stop
down
up --without alertmanager,grafana,loki,tempo""".splitlines()
# For each view: an element that appears when its data is on the screen.
VIEWS = {
    "/course": "main .card",
    "/logs?since=1h": ".count-row",
    "/traces?since=1h": ".trace-row",
    "/traces/{trace_id}": ".span-bar",
    "/graph?expr=up&since=1h": ".graph .entry",
    "/dashboards?since=1h": ".panel .entry",
    "/alerts": ".results .card",
    "/releases": ".results .card",
    "/history": ".results .card",
    "/operations": "main .card",
    "/sql": "main .card",
    "/redis": "main .card",
    "/profile": "main .card",
    "/": ".map",
}
# Follows a link as a click does, and returns the milliseconds until `selector` matches.
NAVIGATE_SCRIPT = """async ([path, selector]) => {
  const previousView = document.querySelector("main .view > *");
  const startedAt = performance.now();
  const link = Object.assign(document.createElement("a"), { href: path });
  document.querySelector("main").append(link);
  link.click();
  link.remove();
  const isShown = () => [...document.querySelectorAll(selector)].some((e) => e.checkVisibility());
  while (previousView.isConnected || !isShown()) {
    if (performance.now() - startedAt > 60000) throw new Error(`${path} shows no ${selector}`);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
  return performance.now() - startedAt;
}"""


def add_lesson_data(stand: Stand, lesson_count: int) -> Placeholders:
    """Add orders, charges, log records, spans, history entries and result files."""
    if lesson_count > 1:
        store_more_history(stand)
    last_order = stand.shop.get("/admin/lab/mark").json()["last_order"]
    stand.run_cli("load", "checkout", "--rate", 20, "--duration", "5s")
    traffic, store = TrafficGenerator(seed=lesson_count), stand.get_client("telemetry")
    for index in range(REQUEST_COUNT * lesson_count):
        trace_id = traffic.add_request(time.time_ns() - 10**10)
        if index % 1000 == 999:
            for path, body in traffic.take_requests():
                headers = {"Content-Type": CONTENT_TYPES[path]}
                store.post(path, content=body, headers=headers).raise_for_status()
    for index in range(HISTORY_ENTRY_COUNT * lesson_count):
        stand.shop.post("/admin/config", json={"cache_ttl": 100 + index}).raise_for_status()
    drills = sorted(path.stem for path in ROOT.glob("drills/*.yaml"))
    (results := stand.folder.path / "results").mkdir()
    for index in range(RESULT_FILE_COUNT * lesson_count):
        student, item = f"Student {index % 25}", drills[index % len(drills)]
        result = Result(student=student, kind="drill", item=item, passed=True, score=index % 100)
        (results / f"{index}.json").write_bytes(result.to_json())
    return {"trace_id": trace_id, "last_order": last_order, "results": results}


def time_command(stand: Stand, command: str) -> float:
    started_at = time.perf_counter()
    stand.run_cli(*shlex.split(command))
    return (time.perf_counter() - started_at) * 1000


def time_commands(stand: Stand, values: Placeholders) -> Durations:
    return {
        f"stand {command}": median(
            time_command(stand, command.format_map(values)) for _ in range(REPEAT_COUNT)
        )
        for command in COMMANDS
    }


def time_service_commands(stand: Stand) -> Durations:
    """Each runs once, because it changes the stand for the next."""
    return {f"stand {command}": time_command(stand, command) for command in SERVICE_COMMANDS}


def time_views(open_page: Any, values: Placeholders) -> Durations:
    started_at = time.perf_counter()
    page = open_page()
    page.wait_for_selector(".map")
    durations = {"opening the console": (time.perf_counter() - started_at) * 1000}
    rounds = [
        {
            path: page.evaluate(NAVIGATE_SCRIPT, [path.format_map(values), selector])
            for path, selector in VIEWS.items()
        }
        for _ in range(REPEAT_COUNT)
    ]
    page.close()
    return durations | {path: median(each[path] for each in rounds) for path in VIEWS}


def print_console_usage(stand: Stand, label: str) -> None:
    console = psutil.Process(stand.runtime.supervisor.get_pids()["console"])
    cpu_percent, memory_mib = console.cpu_percent(5), console.memory_info().rss / 2**20
    print(f"the console {label}: {cpu_percent:.0f} % of a core, {memory_mib:.0f} MiB resident")


def open_hidden_page(open_page: Any) -> None:
    """The browser runs on the stand's cores, so the page receives updates without drawing them."""
    page = open_page()
    page.wait_for_selector(".map")
    page.add_style_tag(content="body { display: none }")


def time_stand(stand: Stand, values: Placeholders, heading: str) -> dict[str, Durations]:
    durations = time_commands(stand, values)
    with open_browser(stand.get_url("console")) as open_page:
        columns = {heading: durations | time_views(open_page, values)}
        if heading != "a lesson":
            for _ in range(PAGE_COUNT - 1):
                open_hidden_page(open_page)
            print_console_usage(stand, f"with {PAGE_COUNT} pages")
            columns[f"{PAGE_COUNT} pages"] = time_views(open_page, values)
    if heading == "a lesson":
        columns[heading] |= time_service_commands(stand)
    return columns


def time_by_data_size() -> dict[str, Durations]:
    columns: dict[str, Durations] = {}
    for heading, lesson_count in (("a lesson", 1), ("ten times", 10)):
        with run_stand(*EXTRA_SERVICES) as stand:
            columns |= time_stand(stand, add_lesson_data(stand, lesson_count), heading)
    return columns


def time_after_an_hour() -> dict[str, Durations]:
    with run_stand(*EXTRA_SERVICES) as stand, open_browser(stand.get_url("console")) as open_page:
        open_hidden_page(open_page)
        stand.run_cli("load", "mix", "--rate", 2, "--duration", "60m", timeout=4000)
        [trace, *_] = json.loads(stand.run_cli("search", "traces", "--json").stdout)
        print_console_usage(stand, "after an hour")
        return {"an hour": time_views(open_page, {"trace_id": trace["trace_id"]})}


def print_table(columns: dict[str, Durations]) -> None:
    print(f"{'ms':<48}" + "".join(f"{heading:>10}" for heading in columns))
    for name in next(iter(columns.values())):
        cells = (f"{column[name]:10.0f}" for column in columns.values() if name in column)
        print(f"{name:<48}{''.join(cells)}")


if __name__ == "__main__":
    if sys.argv[1:] not in ([], ["hour"]):
        sys.exit(__doc__)
    print_table(time_after_an_hour() if sys.argv[1:] else time_by_data_size())

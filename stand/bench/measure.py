"""Measure each case right after the bare route, so that both see the same machine load."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from servicekit.polling import wait_until
from stand.bench.environment import BenchmarkEnvironment
from stand.client import REQUEST_TIMEOUT_SECONDS, StandClient
from stand.errors import StandError
from stand.i18n import N_, _
from stand.knobs import Knobs, Value
from stand.load.run import Summary, run_load
from stand.load.stream import Stream
from stand.metrics import CPU, Sampler

Figures = dict[str, float]

BARE_CASE = N_("bare route")
USER_COUNT = 4
WARMUP_SECONDS = 0.5
# Longer than the shop buffers log lines or spans, so a case includes the CPU time of its export.
FLUSH_SECONDS = 0.6
DELIVERY_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Case:
    stream: Stream
    knobs: Mapping[str, Value] = field(default_factory=dict)


CASES = {
    N_("card"): Case(Stream(scenario="product", users=USER_COUNT), {"cache_enabled": False}),
    N_("cache hit"): Case(
        Stream(scenario="product", users=USER_COUNT, hot_products=20, hot_share=1),
        {"cache_enabled": True},
    ),
    N_("list"): Case(Stream(scenario="list", users=USER_COUNT)),
    N_("add and order"): Case(Stream(scenario="checkout", users=USER_COUNT)),
    N_("order history"): Case(Stream(scenario="history", users=USER_COUNT)),
}


class Benchmark:
    def __init__(self, environment: BenchmarkEnvironment, case_seconds: float) -> None:
        self._environment, self._case_seconds = environment, case_seconds
        self._client = environment.stand_client
        self._sampler = Sampler(self._client, ["shop"])
        self._problems: set[str] = set()

    async def run_rounds(
        self, round_count: int, changes: Mapping[str, Value], on_progress: Callable[[str], None]
    ) -> dict[str, Any]:
        """Return the report that `stand bench --json` prints. Round 0 is a warm-up."""
        knobs = await Knobs.read(self._client)
        user_values = knobs.parse_values(changes)
        base_values = knobs.get_defaults() | {"delay_ms": 0} | user_values
        rounds_by_case: dict[str, list[Figures]] = defaultdict(list)
        await self._read_counter(CPU)  # counters are relative to this first scrape
        for number in range(round_count + 1):
            seconds = self._case_seconds if number else WARMUP_SECONDS
            for name, case in CASES.items():
                on_progress(
                    _(
                        "round {number} of {round_count}: {name}",
                        number=number,
                        round_count=round_count,
                        name=_(name),
                    )
                    if number
                    else _("warming up")
                )
                await knobs.send_values(self._client, base_values | dict(case.knobs))
                bare = await self._measure_bare_route(seconds / 2)
                shop = await self._measure_case(name, case, seconds)
                if number:
                    ratio = shop["cpu_us"] / bare["cpu_us"]
                    rounds_by_case[BARE_CASE].append(bare | {"times_bare": 1})
                    rounds_by_case[name].append(shop | {"times_bare": ratio})
        telemetry = await self._check_delivery(base_values)
        memory = self._sampler.history.get_gauge("process_resident_memory_bytes", {})
        return {
            "knobs": user_values,
            "cases": {name: _compute_medians(rounds) for name, rounds in rounds_by_case.items()},
            "shop_memory_mib": round(max(value for _, value in memory) / 2**20, 1),
            "telemetry": telemetry,
            "problems": sorted(self._problems),
        }

    async def _measure_bare_route(self, seconds: float) -> Figures:
        client, stream = self._environment.bare_client, Stream(scenario="ready", users=USER_COUNT)
        cpu_before = await client.request_json("bare", "GET", "/cpu")
        summary = await self._run_stream(BARE_CASE, client, stream, seconds)
        return _compute_figures(
            summary, await client.request_json("bare", "GET", "/cpu") - cpu_before
        )

    async def _measure_case(self, name: str, case: Case, seconds: float) -> Figures:
        cpu_before = await self._read_counter(CPU)
        summary = await self._run_stream(name, self._client, case.stream, seconds)
        await asyncio.sleep(FLUSH_SECONDS)
        return _compute_figures(summary, await self._read_counter(CPU) - cpu_before)

    async def _run_stream(
        self, name: str, client: StandClient, stream: Stream, seconds: float
    ) -> Summary:
        summary = await run_load(client, {name: stream}, seconds, seed=1)
        if not summary.routes:
            raise StandError(
                _(
                    "{name}: no request was sent. {shortfalls}",
                    name=name,
                    shortfalls=" ".join(summary.shortfalls),
                )
            )
        if not summary.complete:
            self._problems.add(f"{name}: {' '.join(summary.shortfalls).removesuffix('.')}")
        self._problems |= {
            _("{name}: some responses were {outcome}", name=name, outcome=outcome)
            for route in summary.routes.values()
            for outcome in route["outcomes"]
            if not outcome.startswith("2")
        }
        return summary

    async def _read_counter(self, name: str, **labels: str) -> float:
        await self._sampler.scrape_all(REQUEST_TIMEOUT_SECONDS)
        if not self._sampler.up["shop"]:
            raise StandError(
                _("cannot read {name}: the shop's /metrics did not respond", name=name)
            )
        return self._sampler.history.counter(name, labels)[-1][1]

    async def _check_delivery(self, values: Mapping[str, Value]) -> dict[str, Any]:
        """A run in which the shop saved CPU by dropping its telemetry is not valid."""
        request_count, report = await self._read_counter("http_requests_total"), {}
        for signal, backend, is_enabled in (
            (N_("logs"), self._environment.log_backend, values["log_level"] in ("DEBUG", "INFO")),
            (N_("spans"), self._environment.span_backend, values["tracing_enabled"]),
        ):
            sent_count = await self._wait_for_export(signal)
            dropped_count = int(await self._read_counter("telemetry_dropped_total", signal=signal))
            report[signal] = {"to": backend, "delivered": sent_count, "dropped": dropped_count}
            if dropped_count or (is_enabled and sent_count < request_count):
                self._problems.add(_("not all {signal} were delivered", signal=_(signal)))
        return report

    async def _wait_for_export(self, signal: str) -> int:
        """Return the number of exported items once it has stopped growing."""
        counts = [-1.0]

        async def is_count_stable() -> bool:
            counts.append(await self._read_counter("telemetry_sent_total", signal=signal))
            return counts[-1] == counts[-2]

        await wait_until(is_count_stable, timeout=DELIVERY_TIMEOUT_SECONDS, interval=FLUSH_SECONDS)
        return int(counts[-1])


def _compute_figures(summary: Summary, cpu_seconds: float) -> Figures:
    *_, last_step = summary.routes.values()
    # If no request succeeded, the report lists that as a problem.
    prefix = "failure_" if last_step["p50_ms"] is None else ""
    return {
        "cpu_us": cpu_seconds / summary.visits * 1e6,
        "per_second": summary.visits / summary.seconds,
        "p50_ms": last_step[f"{prefix}p50_ms"],
        "p99_ms": last_step[f"{prefix}p99_ms"],
    }


def _compute_medians(rounds: list[Figures]) -> Figures:
    ratios = [figures["times_bare"] for figures in rounds]
    medians = {key: median(figures[key] for figures in rounds) for key in rounds[0]}
    ratio_range = {"times_bare_min": min(ratios), "times_bare_max": max(ratios)}
    return {key: round(value, 2) for key, value in (medians | ratio_range).items()}

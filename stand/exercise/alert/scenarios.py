"""The scenarios of exercises/alert-rule/scenarios.yaml, and the series that each one produces."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

from pydantic import Field

from stand.engine.document import YamlDocument
from stand.engine.text import LocalizedText
from stand.load.stream import StrictModel

SEED = 1
STEP_SECONDS = 15  # between scrapes, and between evaluations
HISTORY_SECONDS = 3600  # of normal traffic before each event
RECOVERY_SECONDS = 900  # after it
TARGET_LABELS = (("instance", "shop:8000"), ("job", "shop"))
# The requests of one visit, each with the status of its success.
ROUTES = (
    ("GET", "/api/products", 200),
    ("GET", "/api/products/{id}", 200),
    ("POST", "/api/cart/items", 201),
    ("POST", "/api/orders", 201),
    ("GET", "/api/orders", 200),
)

Labels = tuple[tuple[str, str], ...]  # sorted by name
Samples = list[tuple[int, float]]  # the second from the start of the event, and the value


class Traffic(StrictModel):
    rate: float = Field(ge=0)  # requests per second
    errors: dict[int, float] = Field(default_factory=dict)  # the share of requests, by status
    route: str = ""  # such as "POST /api/orders": only its requests fail
    is_down: bool = False


class Scenario(StrictModel):
    title: LocalizedText
    hint: LocalizedText
    is_outage: bool = False
    seconds: int  # of the event
    normal: Traffic
    event: Traffic

    def get_scrape_times(self) -> range:
        return range(-HISTORY_SECONDS, self.seconds + RECOVERY_SECONDS + 1, STEP_SECONDS)

    def generate_series(self) -> dict[Labels, Samples]:
        """Like the shop's, the counters exist from 0, and a restart resets them."""
        random, series = Random(SEED), defaultdict[Labels, Samples](list)
        counts = dict.fromkeys(self._list_responses(), 0)
        for second in self.get_scrape_times():
            traffic = self.event if 0 < second <= self.seconds else self.normal
            series[("__name__", "up"), *TARGET_LABELS].append((second, not traffic.is_down))
            for key, count in counts.items():
                expected = _get_response_rate(traffic, *key) * STEP_SECONDS
                increase = int(expected * random.uniform(0.9, 1.1) + random.random())
                counts[key] = 0 if traffic.is_down else count + increase
                labels = zip(("method", "route", "status"), map(str, key), strict=True)
                name = ("__name__", "http_requests_total")
                value = float("nan") if traffic.is_down else counts[key]
                series[name, *TARGET_LABELS, *labels].append((second, value))
        return series

    def _list_responses(self) -> Iterator[tuple[str, str, int]]:
        for method, route, success in ROUTES:
            for status in sorted({success, *self.normal.errors, *self.event.errors}):
                yield method, route, status


class _ScenarioFile(StrictModel):
    scenarios: dict[str, Scenario]


def read_scenarios(directory: Path) -> dict[str, Scenario]:
    return YamlDocument(directory / "scenarios.yaml").validate(_ScenarioFile).scenarios


def _get_response_rate(traffic: Traffic, method: str, route: str, status: int) -> float:
    errors = traffic.errors if traffic.route in ("", f"{method} {route}") else {}
    share = 1 - sum(errors.values()) if status < 400 else errors.get(status, 0)
    return share * traffic.rate / len(ROUTES)

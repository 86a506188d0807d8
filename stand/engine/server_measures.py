"""Measures of the services' metrics, ledger and audit. `functions.py` has their YAML names."""

import math
from bisect import bisect_right
from collections.abc import Mapping
from operator import itemgetter
from statistics import fmean
from typing import Annotated, Literal, TypeVar

from pydantic import Field

from stand.engine.client_measures import WindowSeconds
from stand.engine.scope import Scope, UnmeasurableError
from stand.i18n import _
from stand.metrics import Points

Sample = TypeVar("Sample")
Offset = float | None  # seconds from the start of the scope, or from its end if negative
Label = str | int
AuditFigure = Literal[
    "balanced",
    "paid_orders",
    "net_charges",
    "duplicate_charges",
    "money_without_order",
    "orders_without_money",
    "pending_orders",
    "stock_unaccounted",
]


def get_counter_increase(
    scope: Scope, name: str, *, since: Offset = None, until: Offset = None, **labels: Label
) -> float:
    points = _get_counter_points(scope, name, labels, *scope.get_full_interval(since, until))
    return points[-1][1] - points[0][1] if points else 0


def get_counter_rate(
    scope: Scope, name: str, *, since: Offset = None, until: Offset = None, **labels: Label
) -> float:
    points = _get_counter_points(scope, name, labels, *scope.get_load_interval(since, until))
    if len(points) < 2:
        raise UnmeasurableError(_("{name} was not scraped twice in the interval", name=name))
    return (points[-1][1] - points[0][1]) / (points[-1][0] - points[0][0])


def get_max_window_increase(
    scope: Scope,
    width: WindowSeconds,
    name: str,
    *,
    since: Offset = None,
    until: Offset = None,
    **labels: Label,
) -> float:
    """A counter's largest increase within `width` seconds. It needs several scrapes in `width`."""
    points = _get_counter_points(scope, name, labels, *scope.get_full_interval(since, until))
    increases = (value - _get_sample_at(points, time - width)[1] for time, value in points)
    return max(increases, default=0)


def get_first_increase_time(
    scope: Scope,
    name: str,
    above: float = 0,
    *,
    since: Offset = None,
    until: Offset = None,
    **labels: Label,
) -> float:
    """The second at which a counter had first increased by more than `above`."""
    points = _get_counter_points(scope, name, labels, *scope.get_full_interval(since, until))
    for time, value in points:
        if value - points[0][1] > above:
            return time - scope.started_at
    raise UnmeasurableError(
        _("{name} never increased by more than {above:g}", name=name, above=above)
    )


def get_histogram_quantile(
    scope: Scope,
    level: Annotated[float, Field(gt=0, le=1)],
    name: str,
    *,
    since: Offset = None,
    until: Offset = None,
    **labels: Label,
) -> float:
    """Interpolated within its bucket, as Prometheus does."""
    series = f"{name}_bucket"
    buckets = [
        (float(le), get_counter_increase(scope, series, since=since, until=until, le=le, **labels))
        for le in sorted(scope.recording.history.label_values(series, "le"), key=float)
    ]
    if not buckets or not buckets[-1][1]:
        raise UnmeasurableError(_("{name} has no observations", name=name))
    rank = level * buckets[-1][1]
    index = next(i for i, (_bound, count) in enumerate(buckets) if count >= rank)
    lower, lower_count = buckets[index - 1] if index else (0, 0)
    upper, upper_count = buckets[index]
    if math.isinf(upper):
        return lower
    return lower + (upper - lower) * (rank - lower_count) / (upper_count - lower_count)


def get_gauge_max(
    scope: Scope, name: str, *, since: Offset = None, until: Offset = None, **labels: Label
) -> float:
    points = _get_gauge_points(scope, name, labels, *scope.get_full_interval(since, until))
    return max(value for _, value in points)


def get_gauge_min(
    scope: Scope, name: str, *, since: Offset = None, until: Offset = None, **labels: Label
) -> float:
    points = _get_gauge_points(scope, name, labels, *scope.get_full_interval(since, until))
    return min(value for _, value in points)


def get_gauge_mean(
    scope: Scope, name: str, *, since: Offset = None, until: Offset = None, **labels: Label
) -> float:
    points = _get_gauge_points(scope, name, labels, *scope.get_load_interval(since, until))
    return fmean(value for _, value in points)


def get_gauge_last(scope: Scope, name: str, *, until: Offset = None, **labels: Label) -> float:
    return _get_gauge_points(scope, name, labels, *scope.get_full_interval(None, until))[-1][1]


def get_gauge_crossing_time(
    scope: Scope,
    name: str,
    *,
    above: float = math.inf,
    below: float = -math.inf,
    since: Offset = None,
    until: Offset = None,
    **labels: Label,
) -> float:
    """The second at which a gauge was first above `above` or below `below`."""
    points = _get_gauge_points(scope, name, labels, *scope.get_full_interval(since, until))
    for time, value in points:
        if value > above or value < below:
            return time - scope.started_at
    raise UnmeasurableError(
        _("{name} stayed within [{below:g}, {above:g}]", name=name, below=below, above=above)
    )


def get_ledger_increase(
    scope: Scope, figure: Literal["charges", "refunds", "duplicate_charges"]
) -> float:
    """How many of these the payment stub's ledger gained."""
    ledgers = scope.recording.ledgers
    final = _get_final_sample(scope, ledgers, _("ledger"))
    return final[figure] - _get_sample_at(ledgers, scope.opened_at)[1][figure]


def get_audit_figure(
    scope: Scope, figure: AuditFigure, part: Literal["count", "amount"] = "count"
) -> float:
    """From the audit of all the experiment's orders so far. `balanced` is 1 or 0."""
    value = _get_final_sample(scope, scope.recording.audits, _("audit"))[figure]
    return float(value if figure == "balanced" else value[part])


def _get_counter_points(
    scope: Scope, name: str, labels: Mapping[str, Label], start: float, end: float
) -> Points:
    """From the last scrape before `start`, so that the first increase after it is counted."""
    points = scope.recording.history.counter(name, {key: str(labels[key]) for key in labels})
    return points[
        max(_count_samples_until(points, start) - 1, 0) : _count_samples_until(points, end)
    ]


def _get_gauge_points(
    scope: Scope, name: str, labels: Mapping[str, Label], start: float, end: float
) -> Points:
    points = scope.recording.history.get_gauge(name, {key: str(labels[key]) for key in labels})
    if selected := points[_count_samples_until(points, start) : _count_samples_until(points, end)]:
        return selected
    raise UnmeasurableError(
        _("no scrape in the interval has a matching series of {name}", name=name)
    )


def _get_final_sample(scope: Scope, samples: list[tuple[float, Sample]], source: str) -> Sample:
    if not samples or (sample := _get_sample_at(samples, scope.closed_at))[0] < scope.ended_at:
        raise UnmeasurableError(
            _("the {source} could not be read at the end of the phase", source=source)
        )
    return sample[1]


def _count_samples_until(samples: list[tuple[float, Sample]], time: float) -> int:
    return bisect_right(samples, time, key=itemgetter(0))


def _get_sample_at(samples: list[tuple[float, Sample]], time: float) -> tuple[float, Sample]:
    """The last sample up to `time`, or else the first one."""
    return samples[max(_count_samples_until(samples, time) - 1, 0)]

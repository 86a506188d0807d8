"""Measures of the responses that clients received. `functions.py` gives them their YAML names."""

import math
from bisect import bisect_left
from statistics import fmean
from typing import Annotated, Any, Literal, Unpack

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from stand.engine.scope import Scope, UnmeasurableError
from stand.i18n import _
from stand.load.stream import CLASSES, BuyerClass, Route, get_shard
from stand.load.visit import NO_RESPONSE, RequestResult

Status = int | Literal["ok", "failed", "none", "2xx", "4xx", "5xx"]
Part = Annotated[str, Field(pattern=r"^(buyer|seconds|body(\.\w+)+|header\.[\w-]+)$")]
Routes = Route | list[Route] | None
WindowSeconds = Annotated[float, Field(gt=0)]


@with_config(ConfigDict(extra="forbid"))
class Filters(TypedDict, total=False):
    # Request filters.
    stream: str
    buyer: int
    buyer_class: BuyerClass
    shard: int
    attempt: int
    since: float
    until: float
    sent_since: float
    sent_until: float
    # Outcome filters. `share` divides the requests that match both kinds by those that match the
    # request filters.
    status: Status | list[Status]
    detail: str
    has: Part
    equals: float | str
    faster_than: float
    slower_than: float


def count_responses(scope: Scope, route: Routes = None, **filters: Unpack[Filters]) -> float:
    return len(_select_results(scope, route, filters))


def get_outcome_share(scope: Scope, route: Routes = None, **filters: Unpack[Filters]) -> float:
    """The fraction of the selected requests that match the outcome filters."""
    requests = _select_requests(scope, route, filters)
    if not requests:
        raise _make_no_match_error(route, filters)
    return fmean(_matches_outcome(result, filters) for result in requests)


def get_response_rate(scope: Scope, route: Routes = None, **filters: Unpack[Filters]) -> float:
    """Responses a second."""
    start, end = scope.get_load_interval(filters.get("since"), filters.get("until"))
    results = _select_results(scope, route, filters)
    return sum(start < result.received_at <= end for result in results) / (end - start)


def get_goodput(scope: Scope, route: Routes = None, **filters: Unpack[Filters]) -> float:
    """2xx responses a second."""
    filters.setdefault("status", "ok")
    return get_response_rate(scope, route, **filters)


def get_latency_percentile(
    scope: Scope,
    percent: Annotated[float, Field(ge=1, le=100)],
    route: Routes = None,
    **filters: Unpack[Filters],
) -> float:
    """In seconds, by the nearest-rank method."""
    latencies = sorted(_collect_numbers(scope, "seconds", route, filters))
    return latencies[math.ceil(len(latencies) * percent / 100) - 1]


def get_max_latency(scope: Scope, route: Routes = None, **filters: Unpack[Filters]) -> float:
    return max(_collect_numbers(scope, "seconds", route, filters))


def count_busiest_window(
    scope: Scope, width: WindowSeconds, route: Routes = None, **filters: Unpack[Filters]
) -> float:
    """The largest number of responses received within any `width` seconds."""
    times = [result.received_at for result in _select_results(scope, route, filters)]
    return max((bisect_left(times, start + width) - i for i, start in enumerate(times)), default=0)


def get_first_received_time(
    scope: Scope, route: Routes = None, **filters: Unpack[Filters]
) -> float:
    return _require_results(scope, route, filters)[0].received_at - scope.started_at


def get_first_sent_time(scope: Scope, route: Routes = None, **filters: Unpack[Filters]) -> float:
    """The second at which the earliest matching request was due."""
    results = _require_results(scope, route, filters)
    return min(result.sent_at for result in results) - scope.started_at


def get_last_received_time(scope: Scope, route: Routes = None, **filters: Unpack[Filters]) -> float:
    return _require_results(scope, route, filters)[-1].received_at - scope.started_at


def get_max_value(
    scope: Scope, part: Part, route: Routes = None, **filters: Unpack[Filters]
) -> float:
    return max(_collect_numbers(scope, part, route, filters))


def get_min_value(
    scope: Scope, part: Part, route: Routes = None, **filters: Unpack[Filters]
) -> float:
    return min(_collect_numbers(scope, part, route, filters))


def get_mean_value(
    scope: Scope, part: Part, route: Routes = None, **filters: Unpack[Filters]
) -> float:
    return fmean(_collect_numbers(scope, part, route, filters))


def count_distinct_values(
    scope: Scope, part: Part, route: Routes = None, **filters: Unpack[Filters]
) -> float:
    values = (_get_part(result, part) for result in _select_results(scope, route, filters))
    return len({repr(value) for value in values if value is not None})


def _select_requests(scope: Scope, route: Routes, filters: Filters) -> list[RequestResult]:
    """Apply the request filters only."""
    routes = [route] if isinstance(route, str) else route
    interval = scope.get_full_interval(filters.get("since"), filters.get("until"))
    sent_since = scope.resolve_offset(filters.get("sent_since"), -math.inf)
    sent_until = scope.resolve_offset(filters.get("sent_until"), math.inf)
    shard, shard_count = filters.get("shard"), int(scope.variables.get("shards", 1))
    return [
        result
        for result in scope.get_results(*interval)
        if (not routes or result.route in routes)
        and filters.get("stream", result.stream) == result.stream
        and filters.get("buyer", result.buyer) == result.buyer
        and filters.get("attempt", result.attempt) == result.attempt
        and ("buyer_class" not in filters or result.buyer in CLASSES[filters["buyer_class"]])
        and (shard is None or (result.buyer and get_shard(result.buyer, shard_count) == shard))
        and sent_since <= result.sent_at < sent_until
    ]


def _select_results(scope: Scope, route: Routes, filters: Filters) -> list[RequestResult]:
    requests = _select_requests(scope, route, filters)
    return [result for result in requests if _matches_outcome(result, filters)]


def _require_results(scope: Scope, route: Routes, filters: Filters) -> list[RequestResult]:
    if results := _select_results(scope, route, filters):
        return results
    raise _make_no_match_error(route, filters)


def _make_no_match_error(route: Routes, filters: Filters) -> UnmeasurableError:
    conditions = [f"{name}={value}" for name, value in {"route": route or "any", **filters}.items()]
    return UnmeasurableError(
        _("no response matches {conditions}", conditions=", ".join(conditions))
    )


def _matches_outcome(result: RequestResult, filters: Filters) -> bool:
    if "equals" in filters and "has" not in filters:
        raise UnmeasurableError(_("the filter `equals` needs the filter `has`"))
    if "has" in filters:
        value = _get_part(result, filters["has"])
        if not (value == filters["equals"] if "equals" in filters else value):
            return False
    status = filters.get("status", result.status)
    statuses = status if isinstance(status, list) else [status]
    return (
        any(_matches_status(result, expected) for expected in statuses)
        and filters.get("detail", result.detail) == result.detail
        and filters.get("slower_than", -math.inf) < result.seconds
        and result.seconds < filters.get("faster_than", math.inf)
    )


def _matches_status(result: RequestResult, status: Status) -> bool:
    if status in ("ok", "failed"):
        return result.ok == (status == "ok")
    if status == "none":
        return result.status == NO_RESPONSE
    return status in (result.status, f"{result.status // 100}xx")


def _get_part(result: RequestResult, part: str) -> Any:
    """The value at a path such as `body.items.0.qty`, or None if the response lacks it."""
    source, *keys = part.split(".")
    value: Any
    match source:
        case "buyer":
            return result.buyer
        case "seconds":
            return result.seconds
        case "header":
            value = result.headers.get(keys[0])
            return int(value) if value and value.isdecimal() else value
    try:
        value = result.body
        for key in keys:
            value = value[int(key) if isinstance(value, list) else key]
    except (LookupError, TypeError, ValueError):
        return None
    return value


def _collect_numbers(scope: Scope, part: str, route: Routes, filters: Filters) -> list[float]:
    values = (_get_part(result, part) for result in _require_results(scope, route, filters))
    try:
        numbers = [float(value) for value in values if value is not None]
    except (TypeError, ValueError):
        raise UnmeasurableError(_("{part} is not a number", part=part)) from None
    if not numbers:
        raise UnmeasurableError(_("no response has {part}", part=part))
    return numbers

"""Every function that an expression may call, by the name that YAML files use.

To add one, write it with a Scope first and typed arguments (files are validated against those
types), add it to MEASURES, and give it a row in docs/drills.md. The names of its keyword
parameters are part of the file format.
"""

import math
from collections.abc import Callable
from functools import cache

from pydantic import ConfigDict, validate_call

from stand.engine import client_measures, server_measures
from stand.engine.scope import Scope


def get_elapsed_seconds(scope: Scope) -> float:
    """From the start of the phase to its end, or to the moment at which `until` became true."""
    return scope.ended_at - scope.started_at


def get_phase_offset(scope: Scope) -> float:
    """The second of the drill at which this phase started."""
    return scope.started_at - scope.get_overall_scope().started_at


MEASURES: dict[str, Callable[..., float]] = {
    "count": client_measures.count_responses,
    "share": client_measures.get_outcome_share,
    "rate": client_measures.get_response_rate,
    "goodput": client_measures.get_goodput,
    "percentile": client_measures.get_latency_percentile,
    "longest": client_measures.get_max_latency,
    "busiest": client_measures.count_busiest_window,
    "first": client_measures.get_first_received_time,
    "first_sent": client_measures.get_first_sent_time,
    "last": client_measures.get_last_received_time,
    "highest": client_measures.get_max_value,
    "lowest": client_measures.get_min_value,
    "average": client_measures.get_mean_value,
    "distinct": client_measures.count_distinct_values,
    "metric": server_measures.get_counter_increase,
    "metric_rate": server_measures.get_counter_rate,
    "metric_busiest": server_measures.get_max_window_increase,
    "metric_rose": server_measures.get_first_increase_time,
    "peak": server_measures.get_gauge_max,
    "low": server_measures.get_gauge_min,
    "mean": server_measures.get_gauge_mean,
    "gauge": server_measures.get_gauge_last,
    "crossed": server_measures.get_gauge_crossing_time,
    "quantile": server_measures.get_histogram_quantile,
    "ledger": server_measures.get_ledger_increase,
    "audit": server_measures.get_audit_figure,
    "elapsed": get_elapsed_seconds,
    "began": get_phase_offset,
}
# A delay in the load generator adds to these directly.
DURATION_FUNCTIONS = ("percentile", "longest", "first", "last")

# Each with its minimum and maximum number of arguments.
ARITHMETIC: dict[str, tuple[Callable[..., float], int, int]] = {
    "min": (min, 2, 20),
    "max": (max, 2, 20),
    "abs": (abs, 1, 1),
    "exp": (math.exp, 1, 1),
    "ceil": (math.ceil, 1, 1),
    "floor": (math.floor, 1, 1),
}

# Each with its number of arguments. They control how an argument is evaluated, so the evaluator
# implements them.
SPECIAL_FORMS = {"phase": 2, "overall": 1, "otherwise": 2}


@cache
def get_measure(name: str) -> Callable[..., float]:
    """The function, wrapped to validate its arguments against their annotations."""
    return validate_call(config=ConfigDict(arbitrary_types_allowed=True))(MEASURES[name])

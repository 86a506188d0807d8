"""What a team may not exceed, because the stands of a class share a host."""

from collections.abc import Mapping

from stand.errors import StandError
from stand.i18n import _
from stand.knobs import Knobs, Value, format_value

MAX_TEAM_RATE = 20
# The knobs that multiply a request's cost in CPU, memory or PostgreSQL processes.
MAX_TEAM_KNOB_VALUES = {
    "bcrypt_rounds": 12,
    "db_pool_min": 50,
    "db_pool_max": 50,
    "leak_enabled": 0,
    "payment_retries": 20,
    "queue_workers": 50,
}


def check_team_knob_values(knobs: Knobs, values: Mapping[str, Value]) -> None:
    """`values` are parsed. A start value is the instructor's choice, so it is always allowed."""
    for key in values.keys() & MAX_TEAM_KNOB_VALUES:
        limit = max(MAX_TEAM_KNOB_VALUES[key], float(knobs[key].start))
        if float(values[key]) > limit:
            raise StandError(
                _(
                    "{key} must be at most {limit:g} for a team, got {value}",
                    key=key,
                    limit=limit,
                    value=format_value(values[key]),
                )
            )

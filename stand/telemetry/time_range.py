"""Time ranges and durations, as users type them in a flag or a URL."""

import math
import re
import time
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from stand.i18n import _
from stand.telemetry.errors import QueryError

NS_PER_MS = 1_000_000
NS_PER_SECOND = 1_000_000_000
DEFAULT_SINCE = "1h"
MAX_EPOCH_SECONDS = 4_102_444_800  # the year 2100; nanoseconds must fit in 64 bits
MAX_DURATION_MS = 86_400_000

_UNIT_MS = {"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}
_NUMBER = r"[0-9]{1,15}(?:\.[0-9]{1,9})?"
_DURATION_PART = re.compile(rf"({_NUMBER})(ms|s|m|h|d)")
_DURATION = re.compile(rf"(?:{_DURATION_PART.pattern})+")
# A smaller number is more likely a duration without a unit than a time before 2001.
_MIN_EPOCH_SECONDS = 1_000_000_000


def _sum_duration_ms(text: str) -> float:
    return sum(float(number) * _UNIT_MS[unit] for number, unit in _DURATION_PART.findall(text))


def parse_duration_ms(name: str, text: str) -> float:
    """Parse `250ms`, `1.5s` or `1m30s`. A number without a unit is milliseconds."""
    with_unit = f"{text}ms" if re.fullmatch(_NUMBER, text) else text
    if not _DURATION.fullmatch(with_unit) or _sum_duration_ms(with_unit) > MAX_DURATION_MS:
        raise QueryError(
            _(
                "{name} must be a duration of at most 24h, such as 250ms or 1.5s, got {text!r:.60}",
                name=name,
                text=text,
            )
        )
    return _sum_duration_ms(with_unit)


def format_duration_literal(milliseconds: float) -> str:
    """Format a duration so that `parse_duration_ms` and TraceQL both accept it."""
    return f"{format_decimal(milliseconds)}ms"


def format_decimal(number: float) -> str:
    """Format a number without an exponent or trailing zeros."""
    return f"{number:.6f}".rstrip("0").rstrip(".")


def _parse_time_ms(name: str, text: str, now: float) -> int:
    seconds = math.nan
    if text == "now":
        return math.ceil(now * 1000)
    if _DURATION.fullmatch(text):
        seconds = max(0, now - _sum_duration_ms(text) / 1000)
    elif re.fullmatch(_NUMBER, text):
        if float(text) >= _MIN_EPOCH_SECONDS:
            seconds = float(text)
    else:
        try:
            seconds = datetime.fromisoformat(text).timestamp()
        except (ValueError, OverflowError):
            seconds = math.nan
    if not 0 <= seconds <= MAX_EPOCH_SECONDS:
        raise QueryError(
            _(
                "{name} must be an age such as 90s, 15m or 2h, an ISO 8601 time such as "
                "2027-01-08T10:30:00Z, or Unix seconds, got {text!r:.60}",
                name=name,
                text=text,
            )
        )
    return round(seconds * 1000)


@dataclass(frozen=True)
class TimeRange:
    """The interval [since, until). Each bound is an age, an ISO 8601 time, Unix seconds or `now`.

    The bounds stay text, so that a URL with `since=15m` always means the last 15 minutes.
    An ISO time without an offset is local time. The resolution is one millisecond.
    """

    since: str = DEFAULT_SINCE
    until: str = "now"

    def __post_init__(self) -> None:
        start_ns, end_ns = self.resolve_ns()
        if start_ns >= end_ns:
            raise QueryError(
                _(
                    "since must be earlier than until, got since={since}, until={until}",
                    since=self.since,
                    until=self.until,
                )
            )

    @classmethod
    def from_seconds(cls, start: float, end: float) -> Self:
        """Build an absolute range, at least 1 ms long, from Unix seconds."""
        return cls(f"{start:.3f}", f"{max(end, start + 0.002):.3f}")

    def resolve_ns(self) -> tuple[int, int]:
        """Return the start and the end in Unix nanoseconds, as of now."""
        now = time.time()
        return (
            _parse_time_ms("since", self.since, now) * NS_PER_MS,
            _parse_time_ms("until", self.until, now) * NS_PER_MS,
        )

    def resolve_seconds(self) -> tuple[float, float]:
        """Return the start and the end in Unix seconds, as of now."""
        start_ns, end_ns = self.resolve_ns()
        return start_ns / NS_PER_SECOND, end_ns / NS_PER_SECOND

    def to_params(self) -> list[tuple[str, str]]:
        params = [("since", self.since)]
        return params if self.until == "now" else [*params, ("until", self.until)]

"""Decide when `stand load` stops. A default never overrides an option that the user gave."""

from dataclasses import dataclass
from random import Random

from stand.errors import StandError
from stand.i18n import _
from stand.load.arrivals import generate_arrivals, get_rate_at
from stand.load.stream import LONGEST_SECONDS, Stream

DEFAULT_SECONDS = 30


@dataclass(frozen=True)
class TimeLimits:
    seconds: float  # a ramp or a spike spans this time
    limit: float  # no visit starts after this time


def resolve_time_limits(stream: Stream, duration: float | None) -> TimeLimits:
    """`duration` is None if `--duration` was not given."""
    if stream.herd and not stream.every and (stream.visits or 0) > stream.herd:
        raise StandError(
            _(
                "--visits {visits} is more than one --herd of {herd}: add --every",
                visits=stream.visits,
                herd=stream.herd,
            )
        )
    if duration is not None:
        if stream.spike_at is not None and stream.spike_at >= duration:
            raise StandError(
                _(
                    "--spike-at must be less than --duration ({duration:g} s), got {spike_at:g}",
                    duration=duration,
                    spike_at=stream.spike_at,
                )
            )
        return TimeLimits(duration, duration)
    seconds = min(_get_default_seconds(stream), LONGEST_SECONDS)
    if not stream.visits:
        return TimeLimits(seconds, seconds)
    if stream.herd or stream.users or get_rate_at(stream, seconds, seconds):
        return TimeLimits(seconds, LONGEST_SECONDS)
    mean_stream = stream.model_copy(update={"poisson": False})
    scheduled_count = sum(1 for _ in generate_arrivals(mean_stream, seconds, seconds, Random()))
    if scheduled_count < stream.visits:
        raise StandError(
            _(
                "the rate falls to 0 after {scheduled_count} visits, fewer than --visits {visits}:"
                " give a longer --duration",
                scheduled_count=scheduled_count,
                visits=stream.visits,
            )
        )
    return TimeLimits(seconds, seconds)


def _get_default_seconds(stream: Stream) -> float:
    """Extend the default until the whole spike, or a second herd, fits into it."""
    spike_at, spike_seconds = stream.spike_at, stream.spike_seconds
    if spike_at is not None and spike_seconds is not None:
        required_seconds = spike_at + spike_seconds
    else:  # the option that is absent defaults to a third of the duration
        required_seconds = 1.5 * (spike_at or spike_seconds or 0)
    if stream.every and stream.every >= DEFAULT_SECONDS:
        required_seconds = 2 * stream.every
    return max(DEFAULT_SECONDS, required_seconds)

"""Start times of an open loop's visits. The schedule never depends on the shop's responses."""

from collections.abc import Iterator
from itertools import count, takewhile
from random import Random

from stand.load.stream import Stream

# A changing rate is treated as constant within one time step.
TIME_STEP_SECONDS = 0.01


def generate_arrivals(
    stream: Stream, seconds: float, limit: float, random: Random
) -> Iterator[float]:
    """Yield the offsets below `limit`, in seconds. The caller applies `stream.visits`.

    A ramp or a spike spans `seconds`; after that the rate is constant.
    """
    if stream.herd:
        offsets = _generate_herd_offsets(stream)
    else:
        offsets = _generate_rate_offsets(stream, seconds - stream.start, limit, random)
    arrivals = (stream.start + offset for offset in offsets)
    return takewhile(lambda offset: offset < limit - 1e-6, arrivals)


def get_rate_at(stream: Stream, offset: float, span: float) -> float:
    """Return the visits a second at `offset`, for a ramp or spike laid over `span` seconds."""
    if stream.spike_to is not None:
        spike_at = span / 3 if stream.spike_at is None else stream.spike_at
        spike_seconds = span / 3 if stream.spike_seconds is None else stream.spike_seconds
        if spike_at <= offset < spike_at + spike_seconds:
            return stream.spike_to
    if stream.ramp_to is None:
        return stream.rate
    return stream.rate + (stream.ramp_to - stream.rate) * (offset / span if offset < span else 1)


def _generate_herd_offsets(stream: Stream) -> Iterator[float]:
    for offset in count(0, stream.every) if stream.every else [0]:
        yield from [offset] * stream.herd


def _generate_rate_offsets(
    stream: Stream, span: float, limit: float, random: Random
) -> Iterator[float]:
    """Start a visit each time the rate's integral grows by 1, or by Exp(1) with `poisson`."""
    next_threshold = random.expovariate(1) if stream.poisson else 0.0
    for index in range(int(limit / TIME_STEP_SECONDS) + 1):
        offset = index * TIME_STEP_SECONDS
        rate = get_rate_at(stream, offset + TIME_STEP_SECONDS / 2, span)
        integral = rate * TIME_STEP_SECONDS
        while next_threshold < integral - 1e-9:
            yield offset + max(next_threshold, 0) / rate
            next_threshold += random.expovariate(1) if stream.poisson else 1
        next_threshold -= integral

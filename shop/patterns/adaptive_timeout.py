"""Adaptive timeout.

Problem: a fixed timeout is either far above the normal latency, so a hung call is expensive, or
close to it, so a lasting slowdown fails every call.

Rule: target = a percentile of the last 50 attempts × multiplier + 0.05 s. After each attempt the
timeout moves a fifth of the way to the target. It stays between 0.1 s and the fixed timeout, which
also applies until there are 20 samples. An attempt that timed out is a sample too, which lets the
timeout grow after a slowdown.

Signals: `shop_adaptive_timeout_seconds` follows payment latency; log field `timeout_ms`.
"""

from collections import deque

WINDOW_SIZE = 50
MIN_SAMPLE_COUNT = 20
MARGIN_SECONDS = 0.05
MIN_TIMEOUT_SECONDS = 0.1
SMOOTHING_FACTOR = 0.2


class AdaptiveTimeout:
    def __init__(self) -> None:
        self._samples: deque[float] = deque(maxlen=WINDOW_SIZE)
        self._estimate: float | None = None

    def get_timeout(self, max_seconds: float) -> float:
        if self._estimate is None:
            return max_seconds
        return min(max_seconds, max(MIN_TIMEOUT_SECONDS, self._estimate))

    def record_latency(
        self, seconds: float, *, percentile: float, multiplier: float, max_seconds: float
    ) -> None:
        """Add a sample. `percentile` is a fraction: 0.95 means p95."""
        self._samples.append(seconds)
        if len(self._samples) < MIN_SAMPLE_COUNT:
            return
        samples = sorted(self._samples)
        latency = samples[min(len(samples) - 1, int(percentile * len(samples)))]
        target = min(max_seconds, latency * multiplier + MARGIN_SECONDS)
        previous = target if self._estimate is None else self._estimate
        self._estimate = previous + SMOOTHING_FACTOR * (target - previous)

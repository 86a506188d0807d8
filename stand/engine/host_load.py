"""Detect a host so busy that a healthy stand would miss its objective too."""

import psutil

from stand.engine.interference import InconclusiveError
from stand.i18n import _

# One stand's own fault keeps only a few processes runnable, however much CPU it takes.
MAX_LOAD_PER_CORE = 8
MIN_IDLE_SHARE = 0.03


def is_host_overloaded(idle_share: float, load_per_core: float) -> bool:
    """The load average lags by a minute, so the measurement's own idle time must agree with it."""
    return idle_share < MIN_IDLE_SHARE and load_per_core > MAX_LOAD_PER_CORE


class HostLoadMonitor:
    """Covers the time from its creation."""

    def __init__(self) -> None:
        self._initial_times = psutil.cpu_times()

    def require_spare_capacity(self) -> None:
        before, after = self._initial_times, psutil.cpu_times()
        idle_share = (after.idle - before.idle) / ((sum(after) - sum(before)) or 1)
        load_average, core_count = psutil.getloadavg()[0], psutil.cpu_count() or 1
        if is_host_overloaded(idle_share, load_average / core_count):
            raise InconclusiveError(
                _(
                    "the host is too busy to judge: its load average is {load:.0f}, and its "
                    "core count is {core_count}; close other programs, and check again",
                    load=load_average,
                    core_count=core_count,
                )
            )

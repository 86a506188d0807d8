from collections import namedtuple

import psutil
import pytest

from stand.engine.host_load import HostLoadMonitor
from stand.engine.interference import InconclusiveError

CpuTimes = namedtuple("CpuTimes", "user idle")


@pytest.mark.parametrize(
    ("idle_seconds", "load_average", "is_overloaded"),
    [(0, 30, True), (5, 30, False), (0, 4, False)],
)
def test_only_a_saturated_host_with_a_long_run_queue_gives_no_verdict(
    monkeypatch, idle_seconds, load_average, is_overloaded
):
    samples = iter([CpuTimes(100, 100), CpuTimes(110, 100 + idle_seconds)])
    monkeypatch.setattr(psutil, "cpu_times", lambda: next(samples))
    monkeypatch.setattr(psutil, "getloadavg", lambda: (load_average, 0, 0))
    monkeypatch.setattr(psutil, "cpu_count", lambda: 2)
    try:
        HostLoadMonitor().require_spare_capacity()
        message = ""
    except InconclusiveError as error:
        message = str(error)
    assert ("too busy to judge: its load average is 30" in message) == is_overloaded

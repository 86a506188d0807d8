"""The runs that take too long for CI. They include Loki and Tempo if those are on PATH."""

import itertools
import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

pytestmark = pytest.mark.long

MIB = 2**20
OPTIONAL_SERVICES = [name for name in ("loki", "tempo", "alertmanager") if shutil.which(name)]
FAULTS = [
    {"delay_ms": 3000, "payment_timeout": 1},
    {"fail_rate": 1, "breaker_enabled": True},
    {"db_delay_ms": 400, "cache_enabled": True, "shed_adaptive": True},
    {"hang_rate": 0.3, "payment_timeout": 2, "checkout_mode": "queue", "mail_mode": "queue"},
    {"lose_reply_rate": 0.3, "payment_timeout": 1, "checkout_mode": "two_phase"},
    {"refund_enabled": True, "reconcile_seconds": 1, "rate_limit": 5, "waiting_room_rate": 50},
]


def run_mixed_load(stand, seconds):
    command = ("load", "mix", "--rate", 10, "--duration", f"{seconds}s", "--json")
    return json.loads(stand.run_cli(*command, timeout=seconds + 200).stdout)


def measure_memory_mib(stand):
    """Proportional, so that PostgreSQL's shared buffers count once."""

    def get_pss(process):
        try:
            return process.memory_full_info().pss
        except psutil.NoSuchProcess:
            return 0

    pids = stand.runtime.supervisor.get_pids()
    trees = {name: psutil.Process(pid) for name, pid in pids.items() if pid}
    return {
        name: sum(map(get_pss, [root, *root.children(recursive=True)])) // MIB
        for name, root in trees.items()
    }


def measure_disk_mib(stand):
    return (
        int(
            stand.run_command("du", "-sk", stand.folder.data_directory, check=False).stdout.split()[
                0
            ]
        )
        // 1024
    )


def test_a_healthy_stand_has_no_5xx_no_error_line_and_no_alert_in_ten_minutes(start_stand):
    stand = start_stand("prometheus", *OPTIONAL_SERVICES)
    stand.start_recording()
    run_mixed_load(stand, 600)

    assert stand.get_counter_increase("shop_orders_created_total") == 6000
    assert stand.query_prometheus('http_requests_total{status=~"5.."} > 0') == []
    for service in ("shop", "payment", "worker"):
        assert stand.get_logs(service, level="ERROR") == []
    assert stand.query_prometheus('count_over_time(ALERTS{alertstate="firing"}[11m])') == []


def test_memory_and_disk_stay_bounded_over_thirty_minutes_of_faults(start_stand):
    stand = start_stand("prometheus", "console", *OPTIONAL_SERVICES)
    readings, faults = [], itertools.cycle(FAULTS)
    with ThreadPoolExecutor() as background:
        load = background.submit(run_mixed_load, stand, 1800)
        while not load.done():
            stand.set_knobs(**next(faults))
            time.sleep(30)
            stand.run_cli("reset")
            time.sleep(20)
            readings.append((measure_memory_mib(stand), measure_disk_mib(stand)))
            print(*readings[-1], flush=True)
        load.result()

    (memory_halfway, disk_halfway), (memory, on_disk) = readings[len(readings) // 2], readings[-1]
    assert max(sum(entry.values()) for entry, _ in readings) < 1000
    for service in ("shop", "payment", "worker", "console"):
        assert memory[service] < memory_halfway[service] * 1.1
    # Orders, logs and traces are expected to accumulate until their retention ends.
    assert on_disk - disk_halfway < 300

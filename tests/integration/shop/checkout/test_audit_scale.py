import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise

import pytest

CHARGE_COUNT = 500_000
FIRST_ORDER_ID = 200_001
MAX_MEMORY_GROWTH_BYTES = 30 * 2**20


@pytest.mark.slow
def test_an_audit_of_500_000_charges_takes_constant_memory_and_blocks_no_request(start_stand):
    stand = start_stand()
    stand.runtime.kill_service("worker")  # it would import the charges too, which only takes time
    [(database_id,)] = stand.run_sql("SELECT database_id FROM seed")
    [ledger_path] = stand.runtime.launchers["payment"].working_directory.rglob("ledger.sqlite3")
    with closing(sqlite3.connect(ledger_path)) as ledger, ledger:
        ledger.executemany(
            "INSERT INTO charges (id, database, order_id, cents) VALUES (?, ?, ?, 150)",
            ((index + 1, database_id, FIRST_ORDER_ID + index) for index in range(CHARGE_COUNT)),
        )

    def get_memory_and_cpu():
        samples = {sample.name: sample.value for sample in stand.get_samples()}
        return samples["process_resident_memory_bytes"], samples["process_cpu_seconds_total"]

    readings = [get_memory_and_cpu()]
    with ThreadPoolExecutor() as executor:
        audit = executor.submit(stand.shop.get, "/admin/lab/audit", timeout=600)
        while not audit.done():
            readings.append(get_memory_and_cpu())

    assert audit.result().json()["money_without_order"] == {
        "count": CHARGE_COUNT,
        "amount": 1.5 * CHARGE_COUNT,
        "examples": list(range(FIRST_ORDER_ID, FIRST_ORDER_ID + 5)),
    }
    memory, cpu_seconds = zip(*readings, strict=True)
    assert max(memory) - memory[0] < MAX_MEMORY_GROWTH_BYTES
    # CPU time between two responses, which unlike latency does not depend on the machine's load.
    assert max(after - before for before, after in pairwise(cpu_seconds)) < 0.5

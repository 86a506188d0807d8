"""A restart of PostgreSQL repairs only what it would repair in production."""

import asyncio

import pytest

from servicekit.polling import wait_until

pytestmark = pytest.mark.long
COUNT_SESSIONS = "SELECT count(*) FROM pg_stat_activity WHERE application_name = '{}'"


@pytest.mark.parametrize(
    ("name", "is_in_effect"),
    [
        ("deadlocking-batch", f"({COUNT_SESSIONS.format('bonus-batch')}) = 1"),
        ("connection-hog", f"({COUNT_SESSIONS.format('sales-report')}) > 250"),
        ("writes-disabled", "current_setting('default_transaction_read_only')::boolean"),
    ],
)
async def test_the_fault_is_in_effect_after_a_restart(stand, run_fault, name, is_in_effect):
    def check_fault():
        return stand.run_cli("psql", "-Atc", f"SELECT {is_in_effect}", check=False).stdout == "t\n"

    async with run_fault(name):
        await asyncio.to_thread(stand.runtime.bounce_service, "postgres")
        assert await wait_until(lambda: asyncio.to_thread(check_fault), timeout=60, interval=1)
    assert not check_fault()

"""However an experiment ends, its changes are undone."""

import signal
from contextlib import contextmanager

import pytest

from stand.client import StandClient
from stand.engine.environment import open_experiment
from stand.engine.journal import Journal
from tests.support import wait_until
from tests.support.drills import (
    IDLE_DRILL,
    get_knob_values,
    has_hidden_fault,
    start_drill,
    write_drill,
)

DESTRUCTIVE_DRILL = """
setup: {payment_retries: 7, cache_enabled: on}
phases:
  - name: broken
    seconds: 200
    set: {delay_ms: 777}
    do:
      - price: {product_id: 9, price: 1}
      - price: {product_id: 9, price: 2}
      - kill: worker
      - pause: postgres
    expect: {responses: count() == 0}
"""
ORIGINAL_PRICE = 433  # of product 9


@contextmanager
def run_destructive_drill(stand, tmp_path):
    with start_drill(stand, write_drill(tmp_path, DESTRUCTIVE_DRILL)) as process:
        wait_until(
            lambda: process.poll() is not None or stand.runtime.get_state("postgres") == "paused",
            90,
        )
        assert process.poll() is None, process.stdout.read()
        yield process


def assert_restored(stand, expected_knobs):
    assert set(stand.runtime.get_states().values()) == {"running"}
    assert get_knob_values(stand) == expected_knobs
    assert stand.shop.get("/api/products/9").json()["price"] == ORIGINAL_PRICE
    assert stand.shop.get("/admin/lab/journal").json() == {}


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_a_second_drill_is_rejected_and_an_interrupted_one_restores_all(
    stand, tmp_path, signal_number
):
    stand.set_knobs(cache_ttl=33)
    original_knobs = get_knob_values(stand)
    with run_destructive_drill(stand, tmp_path) as process:
        second = stand.run_cli("drill", "baseline", check=False)
        assert (second.returncode, "busy with drill mine" in second.stderr) == (2, True)
        assert stand.runtime.get_state("postgres") == "paused"
        process.send_signal(signal_number)
        assert process.wait(60) == 128 + signal_number
    assert_restored(stand, original_knobs)


@pytest.mark.slow
def test_reset_undoes_a_killed_drill(stand, tmp_path):
    start_values = get_knob_values(stand)
    with run_destructive_drill(stand, tmp_path):
        pass

    output = stand.run_cli("reset").stdout

    assert "postgres is running again" in output
    assert "Cleaned up after drill mine: restored the price of product 9." in output
    assert_restored(stand, start_values)


@pytest.mark.slow
def test_the_next_drill_undoes_a_killed_drill(stand, tmp_path):
    stand.set_knobs(cache_ttl=33, fail_rate=0.1)
    student_values = get_knob_values(stand)
    with run_destructive_drill(stand, tmp_path):
        pass

    output = stand.run_cli("drill", write_drill(tmp_path, IDLE_DRILL, "next")).stdout

    assert "worker is running again" in output
    assert "Cleaned up after drill mine: restored the knobs; restored the price" in output
    assert_restored(stand, student_values)


def test_a_drill_does_not_start_a_service_that_the_student_stopped(stand, tmp_path):
    stand.runtime.kill_service("redis")
    result = stand.run_cli("drill", write_drill(tmp_path, IDLE_DRILL), check=False)
    assert (result.returncode, "the shop is not ready" in result.stderr) == (2, True)
    assert stand.runtime.get_state("redis") == "stopped"


async def test_no_change_is_made_unless_it_was_journalled(stand, monkeypatch):
    async def fail_to_record(*_):
        raise OSError("the journal is unavailable")

    original_knobs = get_knob_values(stand)
    async with open_experiment(StandClient.of(stand.folder), "a test") as environment:
        monkeypatch.setattr(Journal, "record_change", fail_to_record)
        for change in (
            environment.set_knobs({"delay_ms": 9}),
            environment.set_price(9, 1),
            environment.set_hidden_fault({"fail_rate": 1}),
        ):
            with pytest.raises(OSError, match="the journal is unavailable"):
                await change
        assert not has_hidden_fault(stand)
        assert_restored(stand, original_knobs)


def test_a_change_that_cannot_be_undone_is_reported_and_does_not_block_the_stand(stand):
    journal = {"purpose": "drill old", "changes": {"prices": {"99999999": 5}}}
    stand.shop.put("/admin/lab/journal", json=journal).raise_for_status()
    output = stand.run_cli("reset").stdout
    assert "could not restore the prices (shop: product not found)" in output
    assert stand.shop.get("/admin/lab/journal").json() == {}

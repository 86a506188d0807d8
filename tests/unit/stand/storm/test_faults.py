import pytest

from stand.storm.faults import FAULTS, RESTARTS, plan_faults


@pytest.mark.parametrize("seed", range(5))
def test_a_seed_gives_one_storm_with_every_fault_and_restart(seed):
    intervals = plan_faults(seed, 1, restarts=True)
    assert intervals == plan_faults(seed, 1, restarts=True)
    assert intervals != plan_faults(seed + 1, 1, restarts=True)
    assert sorted(list(interval.knob_values) for interval in intervals) == sorted(map(list, FAULTS))
    assert {interval.restart for interval in intervals} == set(RESTARTS)

import json

import pytest


def run_storm(stand, *arguments):
    """Return the exit status and the scores."""
    process = stand.run_cli("storm", *arguments, "--check", "--json", check=False, timeout=900)
    assert process.returncode in (0, 1), process.stderr
    return process.returncode, json.loads(process.stdout)


def assert_hardened_is_best(scores):
    hardened = scores.pop("hardened")
    assert (hardened["duplicate_charges"], hardened["money_without_order"]) == (0, 0)
    assert hardened["catalogue_availability"] == 1
    for score in scores.values():
        assert hardened["paid_in_the_end"] >= score["paid_in_the_end"]
        assert score["duplicate_charges"] + score["money_without_order"] > 0


@pytest.mark.long
def test_hardened_keeps_every_invariant_through_restarts(stand):
    knob_values = stand.shop.get("/admin/config").json()
    status, scores = run_storm(stand, "hardened", "--restarts")
    assert status == 0, scores
    assert scores["hardened"]["catalogue_requests"] > 300
    assert 0 < scores["hardened"]["orders_availability"] < 1
    assert stand.shop.get("/admin/config").json() == knob_values


@pytest.mark.realtime
def test_hardened_pays_at_least_as_many_orders_as_tuned_which_fails_the_check(stand):
    status, scores = run_storm(stand, "tuned", "hardened", "--seed", 8488)
    assert status == 1
    assert_hardened_is_best(scores)


@pytest.mark.long
@pytest.mark.parametrize("seed", [1, 3325, 2842])
def test_hardened_pays_the_most_orders_and_protects_the_catalogue(stand, seed):
    _, scores = run_storm(stand, "--seed", seed)
    assert scores["hardened"]["catalogue_p95"] < scores["naive"]["catalogue_p95"]
    assert_hardened_is_best(scores)

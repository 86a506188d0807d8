import re

import pytest

from payment.settings import PaymentKnobs
from servicekit.config.requirements import find_unmet_requirements
from servicekit.config.settings import get_settings_metadata
from shop.knobs import ShopKnobs

KNOBS = get_settings_metadata(ShopKnobs) | get_settings_metadata(PaymentKnobs)
DEFAULTS = {key: knob.default for key, knob in KNOBS.items()}


@pytest.mark.parametrize(
    ("change", "dependency"),
    [
        ({"down_shard": 2}, {"shards": 2}),
        ({"mail_fail_rate": 1}, {"mail_mode": "queue"}),
        ({"slow_ms": 3000}, {"slow_rate": 0.1}),
        ({"cache_ttl": 5}, {"cache_enabled": True}),
        ({"rate_limit_burst": 5}, {"rate_limit": 1, "rate_limit_algorithm": "leaky_bucket"}),
    ],
)
def test_a_requirement_is_unmet_until_its_dependency_is_set(change, dependency):
    requirements = KNOBS[next(iter(change))].requires
    assert find_unmet_requirements(requirements, DEFAULTS | change)
    assert find_unmet_requirements(requirements, DEFAULTS | change | dependency) == []


@pytest.mark.parametrize("key", [key for key, knob in KNOBS.items() if knob.requires])
def test_a_requirement_names_a_knob_and_one_of_its_values(key):
    for comparison in " or ".join(KNOBS[key].requires).split(" or "):
        name, operand = re.fullmatch(r"(\w+)(?:=|!=|>=|>)(\w+)", comparison).groups()
        choices = KNOBS[name].choices
        assert operand in choices if choices else operand.isdecimal() or operand in KNOBS

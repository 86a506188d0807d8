import sys

import pytest
from pydantic import ValidationError

from stand.engine.actions.model import Action
from stand.faults.registry import FaultSpec, get_fault_class, list_fault_modules
from tests.support import ROOT


@pytest.mark.parametrize("name", list_fault_modules())
def test_each_fault_has_defaults_a_description_and_documented_parameters(name):
    fault = FaultSpec.model_validate(name).create_fault()
    assert sys.modules[type(fault).__module__].__doc__
    lines = (ROOT / "docs/faults.md").read_text("utf-8").splitlines()
    [row] = [line for line in lines if line.startswith(f"| `{name}`")]
    assert all(f"`{parameter}`" in row for parameter in get_fault_class(name).model_fields)


def test_parameters_are_parsed_from_yaml_strings():
    action = Action.model_validate({"fault": {"name": "old-snapshot", "dead_rows": "20000"}})
    assert action.argument.create_fault().dead_rows == 20_000
    assert str(action) == "fault old-snapshot dead_rows=20000"


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ({"fault": "droped-index"}, "did you mean dropped-index"),
        ({"fault": "-jobs"}, "is not a fault"),
        ({"fault": {"name": "old-snapshot", "dead_row": "1"}}, "did you mean dead_rows"),
        ({"fault": {"name": "old-snapshot", "dead_rows": "2000000"}}, "dead_rows: .* 1000000"),
        ({"fault": {"name": "dropped-index", "index": "orders_pkey"}}, "index: .*order_items"),
        ({"sql": "  "}, "at least 1 character"),
        ({"redis": "SET key 'value"}, "No closing quotation"),
    ],
)
def test_an_invalid_action_is_rejected_with_its_cause(action, message):
    with pytest.raises(ValidationError, match=message):
        Action.model_validate(action)

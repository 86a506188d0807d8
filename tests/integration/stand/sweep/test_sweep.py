import json

import pytest


@pytest.mark.long
def test_a_sweep_finds_all_three_states(stand):
    options = ("--loads=1,4,9", "--retries=2", "--capacity=6", "--watch=10", "--json")
    cells = json.loads(stand.run_cli("sweep", *options).stdout)
    assert [cell["measured"] for cell in cells] == ["stable", "vulnerable", "collapsed"]

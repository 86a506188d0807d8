"""The shipped drills, and the check that one fails without an entry of its `proves`."""

import re

import yaml

from stand.drill.file import read_drill
from tests.support import ROOT

DRILLS = {path.stem: read_drill(path).drill for path in sorted(ROOT.glob("drills/*.yaml"))}
NEGATIVE_CONTROLS = yaml.safe_load((ROOT / "tests/e2e/negative_controls.yaml").read_text())
UNTIL = "until"


def parse_failures(drill, output):
    """Return the (phase name, sentence) of each expectation that `stand drill` marks as FAIL."""
    failures, phase = set(), None
    for line in output.splitlines():
        first, *rest = re.split(r" {2,}", line)
        phase = next((other for other in drill.phases if other.name == first), phase)
        if first == " FAIL":
            failures.add((phase.name, rest[0] if rest[0] in phase.expect else UNTIL))
    return failures


def check_negative_control(stand, name, entry):
    # The output is wide so that no sentence is wrapped.
    arguments = ("drill", name, "--without", entry, "--fail-fast")
    result = stand.run_cli(*arguments, check=False, COLUMNS=300)
    output = result.stdout + result.stderr
    assert result.returncode == 1, output
    [expected] = NEGATIVE_CONTROLS[name][entry].items()
    assert expected in parse_failures(DRILLS[name], result.stdout), output

"""The commands of the instructors' 90-minute class work, in the order of the page."""

import csv
import json
import re
import subprocess
import sys
from functools import partial

import pytest

from tests.support import ROOT, wait_until
from tests.support.console import run_console

PREDICTIONS = "1\n3\n" * 5  # enough for each quiz, and not all right


def read_commands():
    page = (ROOT / "docs/instructors.md").read_text(encoding="utf-8")
    plan = re.search(r"(?ms)^## A 90-minute class\n(.*?)^## ", page)[1]
    return "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", plan)).splitlines()


@pytest.mark.realtime
def test_the_class_plan_ends_with_a_gradebook(stand, tmp_path):
    preamble = [f'stand() {{ "{sys.executable}" -m stand "$@"; }}']

    def run_line(line):
        result = subprocess.run(
            ["sh", "-c", "\n".join([*preamble, line])],
            env=stand.folder.environ | {"PYTHONPATH": str(ROOT)},
            cwd=tmp_path,
            input=PREDICTIONS,
            capture_output=True,
            text=True,
            timeout=240,
        )
        expected_code = 1 if "# exits with 1" in line else 0
        assert result.returncode == expected_code, f"{line}\n{result.stdout}{result.stderr}"
        return result.stdout

    with run_console(stand):
        run_line("stand course --reset")  # other tests share this stand
        for line in read_commands():
            if line.startswith("export "):
                preamble.append(line)
            elif "# repeat it" in line:
                wait_until(partial(run_line, line), 90)
            else:
                output = run_line(line)
        course = json.loads(run_line("stand course --json"))

    assert 'drill retry-storm / payment down / attempts per order (most often "3": 1)' in output
    with (tmp_path / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert (row["student"], row["submitted"]) == ("Pair 1", "4")
    assert {"exercise retry", "incident slow-payment"} < row.keys()
    items = [item for module in course["modules"] for item in module["items"]]
    assert [(item["kind"], item["state"]) for item in items if item["state"] != "new"] == [
        ("drill", "done"),
        ("exercise", "attempted"),
        ("incident", "attempted"),
        ("drill", "done"),
        ("incident", "done"),
    ]

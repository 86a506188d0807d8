"""The released interface changes only on purpose.

After a deliberate change, run this test with UPDATE_SNAPSHOT=1 and review the diff of snapshot.txt.
A removed line breaks users' programs, and needs an upgrade step in CHANGELOG.md.
"""

import os
from pathlib import Path

import pytest

from tests.integration.interface.collect import collect_interface

SNAPSHOT = Path(__file__).with_name("snapshot.txt")


@pytest.mark.slow
def test_the_released_interface_matches_its_snapshot(start_stand):
    actual = collect_interface(start_stand())
    expected = SNAPSHOT.read_text(encoding="utf-8").splitlines()
    if os.environ.get("UPDATE_SNAPSHOT"):
        SNAPSHOT.write_text("".join(f"{line}\n" for line in actual), encoding="utf-8")
    changes = {"removed": set(expected) - set(actual), "added": set(actual) - set(expected)}
    assert changes == {"removed": set(), "added": set()}

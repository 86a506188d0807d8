"""The quick start of the README has the results that it describes."""

import re
import shlex

import pytest

from tests.support import ROOT


def read_quick_start(readme):
    """Return the commands of the README's second shell block. The first one starts the stand."""
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", (ROOT / readme).read_text())
    return [shlex.split(line, comments=True) for line in blocks[1].splitlines()]


def test_the_russian_quick_start_has_the_same_commands():
    russian = [
        [word for word in command if word not in ("--lang", "ru")]
        for command in read_quick_start("README.ru.md")
    ]
    assert russian == read_quick_start("README.md")


@pytest.mark.realtime
def test_the_quick_start_exhausts_the_pool_and_then_protects_it_with_a_bulkhead(stand):
    outputs = [stand.run_command(*command).stdout for command in read_quick_start("README.md")]
    healthy, _, exhausted, _, protected, *_ = outputs
    assert "201" in healthy
    assert "database pool timeout" not in healthy
    assert "database pool timeout" in exhausted
    assert "bulkhead full" in protected
    assert "database pool timeout" not in protected

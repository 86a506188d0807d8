"""Invalid options of `stand load`, `stand sweep` and `stand lessons` are rejected by name."""

import pytest
from typer.testing import CliRunner

from stand.cli.app import app
from stand.errors import StandError


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("load buy", "scenario must be checkout, mix"),
        ("load -r -1", "--rate must be greater than or equal to 0, got -1"),
        ("load -d forever", "--duration must be like 30s"),
        ("load --users 2 -r 5", "exactly one of rate, herd and users"),
        ("load checkout --buyers anonymous", "buyers cannot be anonymous"),
        ("load --buyers 5-2000", "--buyers must be"),
        ("load --url shop", "--url must be like"),
        ("sweep --loads=1,many", "--loads takes numbers"),
        ("sweep --loads=nan", "--loads takes numbers"),
        ("sweep --retries=", "--retries takes numbers"),
        ("sweep --retries=1.5", "whole numbers"),
        ("sweep --loads=50,60", "330 connections"),
        ("lessons run SCENARIO=mix", "the label comes first"),
        ("lessons run x SCENARIO=cart", "SCENARIO must be product, checkout, mix, login or orders"),
        ("lessons run x DURATION=60", "DURATION must be a time such as 60s"),
        ("lessons run x RAET=1", "unknown option 'RAET=1'"),
        ("lessons prepare cash", "did you mean cache"),
    ],
)
def test_an_invalid_option_is_named(arguments, message):
    with pytest.raises(StandError, match=message):
        CliRunner().invoke(app, arguments.split(), catch_exceptions=False)


def test_prepare_without_a_name_lists_the_lessons():
    output = CliRunner().invoke(app, ["lessons", "prepare"], catch_exceptions=False).stdout
    assert [line.split()[0] for line in output.splitlines()] == ["cache", "patterns", "incident"]

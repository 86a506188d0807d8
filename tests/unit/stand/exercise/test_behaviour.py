import codecs

import pytest

from stand.cli.exercise_view import MAX_SHOWN_FAILURES
from stand.exercise.behaviour.process import check_behaviour
from stand.exercise.behaviour.report import DOES_NOT_BLOCK, RUNS_WITHOUT_ERRORS
from stand.exercise.catalog import find_exercise
from stand.exercise.workspace import render_skeleton
from stand.folder import Folder
from stand.i18n import use_language
from tests.support.exercises import (
    MISTAKES,
    PATTERN_NAMES,
    edit_solution,
    make_wrong_solution,
    read_solution,
)

RECORD_CALL = "self.calls.append(time.monotonic())"
RECORD_CALL_LINE = 12


def list_events(failure):
    return [event.message.get_translation() for event in failure.events]


def check_statement(statement):
    """Check a retry budget whose `record_call` runs `statement` first."""
    source = edit_solution("retry-budget", RECORD_CALL, f"{statement}\n        {RECORD_CALL}")
    return check_behaviour("retry-budget", source.encode())


@pytest.mark.parametrize("index", range(2))
@pytest.mark.parametrize("name", PATTERN_NAMES)
def test_right_solution_passes_every_rule(name, index):
    report = check_behaviour(name, read_solution(name, index).encode())
    assert report.failures == []
    assert len(report.checked_rules) == report.rule_count


@pytest.mark.parametrize(
    ("name", "mistake"), [(name, mistake) for name in PATTERN_NAMES for mistake in MISTAKES[name]]
)
def test_typical_mistake_fails_with_its_rule_and_a_short_sequence(name, mistake):
    expected = MISTAKES[name][mistake]
    report = check_behaviour(name, make_wrong_solution(name, mistake).encode())
    shown = report.failures[:MAX_SHOWN_FAILURES]
    [failure, *_others] = [each for each in shown if expected.expected_check in each.rule]
    assert expected.expected_message in failure.message.get_translation()
    assert 2 <= len(failure.events) <= 11


def test_failure_from_a_random_sequence_is_shrunk_to_the_shortest():
    source = make_wrong_solution("circuit-breaker", "does not restart the timer")
    [failure] = check_behaviour("circuit-breaker", source.encode()).failures
    failed_call = ["try_acquire_permission() -> True", "record_failure()"]
    assert list_events(failure)[1:] == [*failed_call * 3, "try_acquire_permission() -> True"]
    assert [event.second for event in failure.events] == [0] * 5 + [10] * 3


@pytest.mark.parametrize("name", PATTERN_NAMES)
def test_untouched_skeleton_fails_at_its_placeholder(name):
    with use_language("ru"):
        source = render_skeleton(find_exercise(Folder.find(), name))
    [failure] = check_behaviour(name, source.encode()).failures
    assert "not written yet" in failure.message.get_translation()
    assert source.splitlines()[failure.line - 1].strip() == "raise NotImplementedError"


@pytest.mark.parametrize(
    ("statement", "rule", "message"),
    [
        ("if True", RUNS_WITHOUT_ERRORS, "SyntaxError: expected ':'"),
        ("1 / 0", RUNS_WITHOUT_ERRORS, "ZeroDivisionError: division by zero"),
        ("import sys; sys.exit(0)", RUNS_WITHOUT_ERRORS, "sys.exit()"),
        ("raise KeyboardInterrupt", RUNS_WITHOUT_ERRORS, "KeyboardInterrupt"),
        ("input()", RUNS_WITHOUT_ERRORS, "EOFError"),
        ("self.record_call()", RUNS_WITHOUT_ERRORS, "RecursionError"),
        ("time.sleep(0.1)", DOES_NOT_BLOCK, "asyncio.sleep()"),
        # The machine's load decides whether the limit on CPU time or on wall time is reached first.
        ("while True: print('x' * 999)", DOES_NOT_BLOCK, "an endless loop"),
        pytest.param(
            "import queue; queue.Queue().get()", DOES_NOT_BLOCK, "8 s", marks=pytest.mark.long
        ),
        pytest.param("sum(range(10**15))", DOES_NOT_BLOCK, "30 s", marks=pytest.mark.long),
    ],
)
def test_fault_of_the_code_is_reported_with_its_line(statement, rule, message):
    [failure] = check_statement(statement).failures
    assert (failure.rule, failure.line) == (rule, RECORD_CALL_LINE)
    assert message in failure.message.get_translation()
    assert len(failure.events) < 20


def test_endless_loop_around_await_is_reported_with_its_line():
    source = edit_solution("retry", "await asyncio.sleep(", "while True: await asyncio.sleep(0 * ")
    [failure] = check_behaviour("retry", source.encode()).failures
    assert (failure.rule, failure.line) == (DOES_NOT_BLOCK, 13)


def test_error_in_a_done_callback_is_reported_with_its_line():
    source = edit_solution("single-flight", "pop(key)", "pop(_task)")
    failure = check_behaviour("single-flight", source.encode()).failures[0]
    assert (failure.line, failure.message.get_translation()[:8]) == (11, "KeyError")


def test_process_that_exits_with_0_does_not_pass():
    [failure] = check_statement("import os; os._exit(0)").failures
    assert "ended the whole process" in failure.message.get_translation()


@pytest.mark.parametrize(
    ("source", "message"), [(b"", "does not define Bulkhead"), (b"\xff\xfe\0", "Error")]
)
def test_file_without_the_class_fails(source, message):
    [failure] = check_behaviour("bulkhead", source).failures
    assert message in failure.message.get_translation()


def test_printing_does_not_change_the_verdict_and_is_shown_with_a_failure():
    report = check_statement("import os; os.write(1, b'{}'); print('debug', len(self.calls))")
    assert (report.failures, report.has_output) == ([], True)
    [failure] = check_statement("print('debug', len(self.calls)); 1 / 0").failures
    assert list_events(failure)[1:] == ["record_call()", "print: debug 0"]


def test_file_with_a_bom_and_crlf_passes():
    source = f"# решение\n{read_solution('deadline')}".replace("\n", "\r\n")
    assert check_behaviour("deadline", codecs.BOM_UTF8 + source.encode()).failures == []

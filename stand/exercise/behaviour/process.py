"""Run the checks of behaviour in a subprocess, and read its report."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from tempfile import TemporaryFile

import msgspec

from servicekit.student_code import find_dumped_line
from stand.errors import StandError
from stand.exercise.behaviour.limits import TOTAL_TIMEOUT_SECONDS
from stand.exercise.behaviour.report import (
    RUNS_WITHOUT_ERRORS,
    Failure,
    Message,
    Report,
    make_blocking_failure,
)
from stand.folder import PACKAGE_DIRECTORY
from stand.i18n import N_, _

STARTUP_TIMEOUT_SECONDS = 30


def check_behaviour(exercise_name: str, source: bytes) -> Report:
    status, output, errors = _run_subprocess(exercise_name, source)
    with suppress(ValueError):
        return msgspec.convert(json.loads(output), Report)
    if errors.startswith("Timeout") or status is None:
        failure = make_blocking_failure(TOTAL_TIMEOUT_SECONDS, find_dumped_line(errors))
    elif errors:  # the student's code cannot write there
        raise StandError(_("the checks did not start: {reason}", reason=errors.splitlines()[-1]))
    else:
        template = N_("The code ended the whole process, with exit status {status}.")
        failure = Failure(RUNS_WITHOUT_ERRORS, Message(template, {"status": status}))
    return Report(failures=[failure])


def _run_subprocess(exercise_name: str, source: bytes) -> tuple[int | None, str, str]:
    """Return the exit status (None on timeout), stdout and stderr."""
    # Files, not pipes: a process that the student's code has forked would keep a pipe open.
    with TemporaryFile() as output, TemporaryFile() as errors:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "stand.exercise.behaviour", exercise_name],
            env={**os.environ, "PYTHONPATH": str(PACKAGE_DIRECTORY.parent)},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=errors,
            start_new_session=True,
        )
        try:
            with suppress(subprocess.TimeoutExpired):
                process.communicate(source, STARTUP_TIMEOUT_SECONDS + TOTAL_TIMEOUT_SECONDS)
            status = process.returncode
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        output.seek(0)
        errors.seek(0)
        return status, output.read().decode(), errors.read().decode(errors="replace").strip()

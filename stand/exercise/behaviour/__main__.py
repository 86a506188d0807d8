"""The subprocess that runs the student's code: the source on stdin, the report on stdout.

The time limits are enforced here too, so the process ends even if its parent was killed.
"""

import faulthandler
import io
import json
import os
import random
import resource
import signal
import sys
import time
from contextlib import suppress
from dataclasses import asdict
from types import FrameType
from typing import NoReturn

from servicekit.student_code import compile_source, describe_error, find_running_line
from stand.exercise.behaviour.fake_clock import START_SECONDS, replace_clocks
from stand.exercise.behaviour.limits import (
    MAX_MEMORY_BYTES,
    SEQUENCE_CPU_SECONDS,
    SEQUENCE_TIMEOUT_SECONDS,
    TOTAL_TIMEOUT_SECONDS,
)
from stand.exercise.behaviour.report import (
    DOES_NOT_BLOCK,
    Failure,
    Message,
    Report,
    make_blocking_failure,
    make_error_failure,
)
from stand.exercise.behaviour.search import Search
from stand.exercise.behaviour.simulation import Simulation
from stand.exercise.behaviour.simulations import SIMULATIONS
from stand.i18n import N_

MAX_PRINTED_LINES = 10  # in one sequence
MAX_PRINTED_LINE_LENGTH = 120
MAX_STACK_SAMPLES = 200


class _OutputCapture(io.TextIOBase):
    """Shows what the student's code prints among the events of the current sequence."""

    def __init__(self) -> None:
        self.has_output = False
        self.start_sequence(None)

    def start_sequence(self, simulation: Simulation | None) -> None:
        self._simulation, self._partial_line, self._line_count = simulation, "", 0

    def write(self, text: str) -> int:
        self.has_output = True
        if self._simulation and self._line_count < MAX_PRINTED_LINES:
            *lines, rest = (self._partial_line + text).split("\n", MAX_PRINTED_LINES)
            self._partial_line = rest[:MAX_PRINTED_LINE_LENGTH]
            self._line_count += len(lines)
            for line in lines:
                self._simulation.log_code(f"print: {line[:MAX_PRINTED_LINE_LENGTH]}")
        return len(text)


class Sandbox:
    def __init__(self, simulation_class: type[Simulation]) -> None:
        self._simulation_class = simulation_class
        self._simulation: Simulation | None = None
        self._output = _OutputCapture()
        self._stack_sample_count = 0
        self._report_file = os.fdopen(os.dup(1), "wb")

    def check_source(self, source: bytes) -> NoReturn:
        self._install_guards()
        report = Report()
        try:
            search = Search(self._simulation_class, compile_source(source), self._start_sequence)
            report.failures = search.find_failures()
            rules = self._simulation_class.rules
            report.checked_rules = [rule.value for rule in rules if rule in search.checked_rules]
            report.sequence_count = search.sequence_count
        except BaseException as error:
            report.failures = [make_error_failure(describe_error(error))]
        self._exit_with_report(report)

    def _install_guards(self) -> None:
        # A thread written in C: it also ends code that never lets a signal handler run.
        faulthandler.dump_traceback_later(TOTAL_TIMEOUT_SECONDS, exit=True, file=os.dup(2))
        null_descriptor = os.open(os.devnull, os.O_WRONLY)
        for descriptor in (1, 2):
            os.dup2(null_descriptor, descriptor)
        sys.stdout = sys.stderr = self._output
        sys.unraisablehook = lambda _details: None
        with suppress(ValueError, OSError):  # macOS refuses this limit
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
        signal.signal(signal.SIGPROF, self._on_timeout)
        signal.signal(signal.SIGALRM, self._on_timeout)
        replace_clocks(lambda: self._simulation.loop.time() if self._simulation else START_SECONDS)
        time.sleep = self._on_blocking_sleep
        random.seed(1)
        self._start_sequence(None)

    def _start_sequence(self, simulation: Simulation | None) -> None:
        self._simulation = simulation
        self._output.start_sequence(simulation)
        signal.setitimer(signal.ITIMER_PROF, SEQUENCE_CPU_SECONDS)
        signal.setitimer(signal.ITIMER_REAL, SEQUENCE_TIMEOUT_SECONDS)

    def _on_timeout(self, signal_number: int, frame: FrameType | None) -> None:
        line, is_cpu = find_running_line(frame), signal_number == signal.SIGPROF
        if line is None and is_cpu and self._stack_sample_count < MAX_STACK_SAMPLES:
            # A loop around `await` spends most of its time in asyncio, so sample the stack again.
            self._stack_sample_count += 1
            signal.setitimer(signal.ITIMER_PROF, 0.001)
            return
        seconds = SEQUENCE_CPU_SECONDS if is_cpu else SEQUENCE_TIMEOUT_SECONDS
        self._abort_search(make_blocking_failure(seconds, line))

    def _on_blocking_sleep(self, _seconds: object) -> NoReturn:
        template = N_("time.sleep() stops every request of the shop. Use `await asyncio.sleep()`.")
        line = find_running_line(sys._getframe())
        self._abort_search(Failure(DOES_NOT_BLOCK, Message(template), line))

    def _abort_search(self, failure: Failure) -> NoReturn:
        """Not an exception, which the student's code could catch."""
        failure.events = self._simulation.events if self._simulation else []
        self._exit_with_report(Report(failures=[failure]))

    def _exit_with_report(self, report: Report) -> NoReturn:
        signal.signal(signal.SIGPROF, signal.SIG_IGN)
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        report.rule_count = len(self._simulation_class.rules)
        report.has_output = self._output.has_output
        self._report_file.write(json.dumps(asdict(report)).encode())
        self._report_file.flush()
        os._exit(0)  # without waiting for the student's threads and exit handlers


if __name__ == "__main__":
    Sandbox(SIMULATIONS[sys.argv[1]]).check_source(sys.stdin.buffer.read())

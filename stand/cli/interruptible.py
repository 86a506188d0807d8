"""Unix signal conventions for every command.

A termination signal lets the command clean up, and the exit status is 128 + the signal's number.
A signal that the parent process ignores, such as SIGHUP under nohup, stays ignored.
"""

import gc
import os
import signal
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from stand.errors import StandError
from stand.i18n import _

Result = TypeVar("Result")

# SIGXCPU reports that the soft limit of `ulimit -t` was reached.
TERMINATION_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGXCPU)


class InterruptedBySignalError(SystemExit):
    def __init__(self, signal_number: int) -> None:
        super().__init__(128 + signal_number)
        self.signal_name = signal.Signals(signal_number).name


@contextmanager
def intercept_signals(on_signal: Callable[[int], object]) -> Iterator[list[int]]:
    """Call `on_signal` for the first termination signal, and yield the list of those received.

    Later signals are only recorded, because they would abort the cleanup that the first started.
    SIGQUIT (Ctrl-\\) still ends the process at once.
    """
    received: list[int] = []

    def record_signal(signal_number: int, _frame: object) -> None:
        received.append(signal_number)
        if len(received) == 1:
            on_signal(signal_number)

    previous_handlers = {
        number: signal.signal(number, record_signal)
        for number in TERMINATION_SIGNALS
        if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield received
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)


@contextmanager
def handle_signals() -> Iterator[None]:
    """Wrap a whole command: a termination signal unwinds it, and a closed pipe exits with 141."""

    def raise_interruption(signal_number: int) -> None:
        raise InterruptedBySignalError(signal_number)

    try:
        with intercept_signals(raise_interruption), _exit_on_broken_pipe():
            yield
    except InterruptedBySignalError as error:
        with suppress(OSError):  # after SIGHUP the terminal is gone
            print(
                _("stand: interrupted by {signal_name}", signal_name=error.signal_name),
                file=sys.stderr,
            )
        raise


@contextmanager
def _exit_on_broken_pipe() -> Iterator[None]:
    # SIGPIPE stays ignored: its default action would skip cleanup, and sockets raise it too.
    try:
        try:
            yield
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except (BrokenPipeError, SystemExit) as error:
        # typer and rich catch BrokenPipeError and exit with 1.
        if not any(isinstance(cause, BrokenPipeError) for cause in (error, error.__context__)):
            raise
        null_descriptor = os.open(os.devnull, os.O_WRONLY)
        for descriptor in (1, 2):  # the interpreter flushes both streams again at exit
            os.dup2(null_descriptor, descriptor)
        raise SystemExit(128 + signal.SIGPIPE) from None


def run_interruptibly(coroutine: Coroutine[Any, Any, Result]) -> Result:
    """Run `coroutine`. A termination signal cancels it, then raises InterruptedBySignalError."""
    import asyncio

    import uvloop

    gc.freeze()  # a full collection of the imported modules would stall the load generator
    try:
        loop = uvloop.new_event_loop()
    except OSError as error:
        coroutine.close()
        raise StandError(
            _("cannot create an event loop: {error}; check `ulimit -n`", error=error)
        ) from None
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        task = runner.get_loop().create_task(coroutine)
        with intercept_signals(lambda _: loop.call_soon_threadsafe(task.cancel)) as received:
            try:
                result = loop.run_until_complete(task)
            except asyncio.CancelledError:
                if not received:
                    raise
    if received:
        raise InterruptedBySignalError(received[0])
    return result

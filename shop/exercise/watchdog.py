"""End the process when the student's code fails, blocks, or outlives its check.

The cause goes to stdout, where the command reads it after the shop has restarted.
"""

import asyncio
import faulthandler
import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from servicekit.config.shared_file import SharedFile
from servicekit.errors import ServiceError
from servicekit.student_code import BLOCK_TIMEOUT_SECONDS, FAILED_LOG_MESSAGE, describe_error
from servicekit.telemetry.logs import log

TICK_SECONDS = 0.5
# The command could not renew its lease while the shop was restarting.
LEASE_GRACE_SECONDS = 10


@contextmanager
def exit_on_error(*expected: type[BaseException]) -> Iterator[None]:
    """Wrap every call of the student's code. The shop's errors and `expected` pass through."""
    try:
        yield
    except (ServiceError, asyncio.CancelledError, GeneratorExit):
        raise
    except expected:
        raise
    except BaseException as error:
        log.error(FAILED_LOG_MESSAGE, error=asdict(describe_error(error)))
        os._exit(1)


@contextmanager
def exit_if_blocked() -> Iterator[None]:
    _restart_block_timer()
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def start_watchdog(lock_path: Path) -> None:
    """Watch the event loop, and the experiment lock that the command holds."""
    loop, lock_file = asyncio.get_running_loop(), SharedFile(lock_path)
    holder = json.loads(lock_file.read_text()).get("holder")
    grace_ends_at = time.time() + LEASE_GRACE_SECONDS

    def check_process() -> None:
        _restart_block_timer()
        lock = json.loads(lock_file.read_text())
        if lock.get("holder") != holder or time.time() > max(lock.get("until", 0), grace_ends_at):
            log.warning("exercise abandoned")
            os._exit(1)
        loop.call_later(TICK_SECONDS, check_process)

    loop.call_later(TICK_SECONDS, check_process)


def _restart_block_timer() -> None:
    """faulthandler's thread needs no GIL, so it can print the stack of any endless loop."""
    faulthandler.dump_traceback_later(BLOCK_TIMEOUT_SECONDS, exit=True, file=sys.stdout.fileno())

"""Consume the file that asks this start of the shop to run a student's code."""

import time
from contextlib import suppress
from pathlib import Path

from servicekit.student_code import REQUEST_FILE_NAME
from shop.settings import ShopSettings

# An older file was left by a command that was killed before it restarted the shop.
MAX_AGE_SECONDS = 120


def get_accepted_path(settings: ShopSettings) -> Path:
    return settings.get_run_file(REQUEST_FILE_NAME + ".accepted")


def accept_request(settings: ShopSettings) -> bool:
    """Return whether there is a request. If so, it is now at `get_accepted_path`."""
    if not settings.run_dir:
        return False
    path = settings.get_run_file(REQUEST_FILE_NAME)
    with suppress(FileNotFoundError):
        status = path.stat()
        if status.st_size and time.time() - status.st_mtime < MAX_AGE_SECONDS:
            path.replace(get_accepted_path(settings))
            return True
        path.unlink()
    return False

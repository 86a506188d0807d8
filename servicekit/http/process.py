"""Prepare a service's main process. Its worker processes inherit the result."""

import os
import resource
import shutil
import tempfile
from pathlib import Path

from servicekit.config.common import ProcessSettings

MAX_OPEN_FILES = 10_000


def prepare_process(settings: ProcessSettings, worker_count: int) -> str | None:
    """Without `run_dir`, return a temporary RUN_DIR that the caller deletes on exit."""
    # Each request in flight is a socket, and the default limit on macOS is 256.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(MAX_OPEN_FILES, hard)), hard))
    run_directory = os.environ["RUN_DIR"] = settings.run_dir or tempfile.mkdtemp()
    Path(run_directory).mkdir(parents=True, exist_ok=True)
    if worker_count > 1:
        metrics_directory = Path(run_directory, "metrics")
        shutil.rmtree(metrics_directory, ignore_errors=True)
        metrics_directory.mkdir()
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(metrics_directory)
    return None if settings.run_dir else run_directory

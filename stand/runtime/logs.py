"""Build the shell command that prints the local services' logs, including rotated files."""

import shlex
from pathlib import Path

from stand.data_directory import get_log_paths
from stand.errors import StandError
from stand.i18n import _
from stand.runtime.interface import Command


def build_logs_command(
    data_directory: Path, services: list[str], line_count: int, follow: bool
) -> Command:
    """Print the last `line_count` lines of each service, or all lines if it is 0."""
    tail = ["tail", "-n", str(line_count or "+1")]
    steps: list[str] = []
    followed: list[str] = []
    for name in services:
        paths = [data_directory / path for path in get_log_paths(name)]
        if not (files := [path for path in paths if path.is_file()]):
            continue
        command = tail
        if follow and paths[-1] in files:
            # `tail -F` prints the current file. Only the lines that it lacks are printed here.
            followed.append(str(current := files.pop()))
            if line_count:
                missing_count = max(line_count - current.read_bytes().count(b"\n"), 0)
                command = ["tail", "-n", str(missing_count)]
        if files:
            if len(services) > 1:
                steps.append(shlex.join(["printf", r"==> %s <==\n", str(paths[-1])]))
            steps.append(f"{shlex.join(['cat', *map(str, files)])} | {shlex.join(command)}")
    if followed:
        steps.append(f"exec {shlex.join([*tail, '-F', *followed])}")
    if not steps:
        raise StandError(
            _(
                "{data_directory} has no logs of {services}",
                data_directory=data_directory,
                services=", ".join(services),
            )
        )
    return Command(["sh", "-ec", "\n".join(steps)], {})

"""Create the files that the course's earlier lessons leave in the student's home directory.

Scripts are copied, never linked: later lessons overwrite them with `cat >`, which would follow a
symbolic link and change a tracked file of the checkout.
"""

import os
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from stand.errors import StandError
from stand.external_messages import format_os_error
from stand.folder import ASSETS_DIRECTORY, IS_INSTALLED, Folder
from stand.i18n import _

STAND_LINK = "learning/load-tester/project/shop"
RESULTS_DIRECTORY = "perf-lab/results"
BIN_DIRECTORY = ".local/bin"
K6_SCRIPT = "perf-lab/11-bottlenecks/bn.js"
# Path in the home directory -> source in the checkout. order.sh and counters.sh are absent
# because the patterns lesson starts by writing them.
SCRIPTS = {
    "perf-lab/scripts/promq.sh": "scripts/promq.sh",
    "perf-lab/11-bottlenecks/set-env.sh": "scripts/set-env.sh",
    "perf-lab/11-bottlenecks/run.sh": "scripts/run.sh",
    K6_SCRIPT: "stand/lessons/bn.js",
    f"{BIN_DIRECTORY}/psqlshop": "scripts/psqlshop",
}
# How a script finds scripts/stand. A copy gets the absolute path in its place.
RELATIVE_COMMAND = b'"$(dirname "$(readlink -f "$0")")/stand"'


@dataclass(frozen=True)
class InstallResult:
    path: Path
    description: str
    succeeded: bool = True


def install_lesson_files(stand_directory: Folder) -> list[InstallResult]:
    """Never overwrites a file of the student's."""
    if IS_INSTALLED:
        raise StandError(_("the lessons need a clone of the project: run this command from one"))
    results = []
    for name, source in {STAND_LINK: "", **SCRIPTS}.items():
        path = Path.home() / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if source:
                results.append(_copy_script(path, source))
            else:
                results.append(_link_directory(path, stand_directory.path))
        except OSError as error:
            description = _(
                "not created ({reason}: {filename})",
                reason=format_os_error(error),
                filename=error.filename,
            )
            results.append(InstallResult(path, description, succeeded=False))
    if not os.path.lexists(stand_directory.env_file):
        shutil.copy(stand_directory.get_asset_path(".env.example"), stand_directory.env_file)
        results.append(InstallResult(stand_directory.env_file, _("copied from .env.example")))
    return results


def _link_directory(path: Path, target: Path) -> InstallResult:
    if os.path.realpath(path) == os.path.realpath(target):
        return InstallResult(path, _("up to date"))
    if os.path.lexists(path):
        return _report_conflict(path, target)
    path.symlink_to(target)
    return InstallResult(path, _("linked"))


def _copy_script(path: Path, source_name: str) -> InstallResult:
    source, description = ASSETS_DIRECTORY / source_name, _("copied")
    if _is_link_into_checkout(path, source_name):
        # Copy what the link points to: the student may already have written through it.
        source = path.resolve() if path.exists() else source
        description = _("replaced the link to {path} with a copy", path=path.readlink())
    elif path.is_file() and path.read_bytes() == _render_script(source):
        return InstallResult(path, _("up to date"))
    elif os.path.lexists(path):
        return _report_conflict(path, source)
    content = _render_script(source)
    path.unlink(missing_ok=True)
    path.write_bytes(content)
    shutil.copymode(source, path)
    return InstallResult(path, description)


def _is_link_into_checkout(path: Path, source_name: str) -> bool:
    """Release 0.1.0 made such links. Their checkout may be another one, or may have moved."""
    if not path.is_symlink():
        return False
    target = os.path.realpath(path)
    checkout = target.removesuffix(f"/{source_name}")
    return checkout != target and (not path.exists() or Path(checkout, "scripts/stand").is_file())


def _render_script(source: Path) -> bytes:
    command = shlex.quote(str(ASSETS_DIRECTORY / "scripts" / "stand"))
    return source.read_bytes().replace(RELATIVE_COMMAND, os.fsencode(command))


def _report_conflict(path: Path, source: Path) -> InstallResult:
    description = _(
        "left as it is; to get {source}, move it away and run this command again", source=source
    )
    return InstallResult(path, description, succeeded=False)

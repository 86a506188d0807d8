"""The local stand's data directory, and the manifest of the paths that the stand created in it.

STAND_DATA may contain the user's own files. So the stand reserves each path in the manifest before
it writes there, cannot reserve a path that already exists, and deletes only reserved paths.
"""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from stand.errors import StandError
from stand.external_messages import format_os_error
from stand.i18n import _

MANIFEST_NAME = ".shop-stand-manifest"
MANIFEST_HEADER = "# The paths that `stand down --wipe` deletes."
SUBDIRECTORY_NAME = "shop-stand-data"
# Belongs to `stand class`, so it is neither the user's file nor deleted by `stand down --wipe`.
CLASS_DIRECTORY_NAME = "shop-stand-class"
LOCK_NAME = "up.lock"
LOG_BACKUP_COUNT = 2

# Release 0.1.0 wrote no manifest. These lines of its supervisord.conf identify its directories.
LEGACY_SIGNATURE = b"[program:payment]\ncommand = /bin/sh ../launchers/payment.sh\n"
LEGACY_COMMON_PATHS = ("supervisord.conf", "supervisord.pid", "socket", "wiring.env", LOCK_NAME)
LEGACY_SERVICE_PATHS = {
    "postgres": ("cluster", "draft", "password"),
    "redis": ("dump.rdb", "appendonlydir"),
    "payment": ("run", "ledger.sqlite3", "ledger.sqlite3-shm", "ledger.sqlite3-wal"),
    "shop": ("run",),
    "worker": ("run",),
    "console": ("run",),
    "gateway": ("traefik.yml",),
    "prometheus": ("prometheus.yml", "data"),
    "alertmanager": ("alertmanager.yml", "data"),
    "loki": ("loki.yml", "data"),
    "tempo": ("tempo.yml", "data"),
    "grafana": (),
}


def get_log_paths(name: str) -> list[str]:
    """The log files of `name`, oldest first, relative to the data directory."""
    backups = [f"logs/{name}.log.{index}" for index in range(LOG_BACKUP_COUNT, 0, -1)]
    return [*backups, f"logs/{name}.log"]


def create_directory(path: Path, variable: str) -> None:
    """Create `path`. The error message names `variable`, which selects another one."""
    # PostgreSQL may run as another user, who must be able to read what this process creates.
    os.umask(0o022)
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        reason = format_os_error(error)
    else:
        if os.access(path, os.W_OK):
            return
        reason = _("Permission denied")
    raise StandError(
        _(
            "cannot write to {path} ({reason}): set {variable} to another directory",
            path=path,
            reason=reason,
            variable=variable,
        )
    )


def list_other_names(directory: Path) -> list[str]:
    """The names in `directory`, except the class's directory."""
    return sorted({path.name for path in directory.iterdir()} - {CLASS_DIRECTORY_NAME})


class DataDirectory:
    """Methods take paths relative to `path`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._manifest = path / MANIFEST_NAME

    @classmethod
    def select_path(cls, root: Path) -> Path:
        """`root` if it is new, empty or a stand's directory; otherwise a subdirectory of it."""
        try:
            if cls(root).is_initialized() or not list_other_names(root):
                return root
        except (FileNotFoundError, PermissionError):
            return root
        except OSError as error:
            raise StandError(
                _(
                    "cannot use STAND_DATA={root}: {reason}",
                    root=root,
                    reason=format_os_error(error),
                )
            ) from None
        return root / SUBDIRECTORY_NAME

    def is_initialized(self) -> bool:
        with suppress(FileNotFoundError, IsADirectoryError, PermissionError):
            config = self.path / "supervisord.conf"
            return self._manifest.is_file() or LEGACY_SIGNATURE in config.read_bytes()
        return False

    @contextmanager
    def hold_lock(self) -> Iterator[None]:
        """Serialize the commands that start or stop the whole stand."""
        self.reserve_paths(LOCK_NAME)
        with (self.path / LOCK_NAME).open("w") as lock_file:
            fcntl.flock(lock_file, fcntl.LOCK_EX)
            yield

    def reserve_paths(self, *paths: str) -> None:
        """Add `paths` to the manifest and create their parent directories."""
        create_directory(self.path, "STAND_DATA")
        reserved = self._read_manifest()
        added = [path for path in paths if path not in reserved]
        for path in added:
            if os.path.lexists(self.path / path):
                raise StandError(
                    _(
                        "{path} was not created by the stand: move it, or set STAND_DATA to "
                        "another directory",
                        path=self.path / path,
                    )
                )
        if not self._manifest.exists():
            added = [MANIFEST_HEADER, *reserved, *added]
        if added:
            with self._manifest.open("a", encoding="utf-8") as manifest:
                manifest.write("".join(f"{path}\n" for path in added))
        for parent in {(self.path / path).parent for path in paths}:
            create_directory(parent, "STAND_DATA")

    def delete_paths(self, *paths: str) -> None:
        """Delete those of `paths` that are reserved."""
        for path in sorted(set(paths).intersection(self._read_manifest())):
            target = self.path / path
            try:
                if target.is_dir() and not target.is_symlink():
                    shutil.rmtree(target)
                else:
                    target.unlink(missing_ok=True)
            except OSError as error:
                raise StandError(
                    _(
                        "cannot delete {target}: {reason}",
                        target=target,
                        reason=format_os_error(error),
                    )
                ) from None

    def delete_own_files(self) -> None:
        """Delete the reserved paths, their parent directories if empty, and the manifest."""
        if not self.is_initialized():
            return
        self.reserve_paths()  # writes a missing manifest, so that an interrupted wipe can resume
        reserved = self._read_manifest()
        self.delete_paths(*reserved)
        self._manifest.unlink()
        parents = {(self.path / path).parent for path in reserved} - {self.path}
        # The user may have created the directory that STAND_DATA names, so it is kept.
        for directory in [*parents, *([self.path] if self.path.name == SUBDIRECTORY_NAME else [])]:
            with suppress(OSError):  # it contains files of the user
                directory.rmdir()

    def _read_manifest(self) -> list[str]:
        if self._manifest.is_file():
            lines = self._manifest.read_text(encoding="utf-8").splitlines()
            return [line for line in lines if line.strip() and not line.startswith("#")]
        return self._list_legacy_paths() if self.is_initialized() else []

    def _list_legacy_paths(self) -> list[str]:
        """The paths that release 0.1.0 wrote, for the services that have run in this directory."""
        services = {name for name in LEGACY_SERVICE_PATHS if self._has_path(f"logs/{name}.log")}
        if self._has_path("postgres/cluster"):  # the user may have deleted the logs
            services |= {"postgres", "redis", "payment", "shop", "worker"}
        if self._has_path("prometheus/data/queries.active"):
            services.add("prometheus")
        paths = [*LEGACY_COMMON_PATHS, *get_log_paths("supervisord")]
        paths += [f"logs/supervisord.log.{index}" for index in range(LOG_BACKUP_COUNT + 1, 11)]
        for name in sorted(services):
            paths += [f"{name}/{path}" for path in LEGACY_SERVICE_PATHS[name]]
            paths += [f"launchers/{name}.sh", *get_log_paths(name)]
        if "grafana" in services:
            databases = self.path.glob(f"grafana/{'[0-9a-f]' * 8}/grafana.db")
            paths += [f"grafana/{database.parent.name}" for database in databases]
        return paths

    def _has_path(self, path: str) -> bool:
        return (self.path / path).exists()

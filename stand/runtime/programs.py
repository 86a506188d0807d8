"""Install programs into the cache directory on first use, without root privileges."""

import asyncio
import fcntl
import hashlib
import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from stand.data_directory import create_directory
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _
from stand.runtime.releases import DEFAULT_MIRROR, RELEASES, download_release

# The conda-forge package of each program.
PACKAGES = {
    "postgres": "postgresql 18.*",
    "redis-server": "redis-server 8.*",
    "prometheus": "prometheus >=2.34",
    "traefik": "traefik 3.7.*",
    "helm": "kubernetes-helm 4.*",
    "kubectl": "kubernetes-client 1.34.*",
    "k6": "k6 >=1",
    "shellcheck": "shellcheck",
    "docker-compose": "docker-compose 2.*",
}
# Programs that are in the package of another program.
BUNDLED_WITH = {
    "initdb": "postgres",
    "psql": "postgres",
    "pg_isready": "postgres",
    "redis-cli": "redis-server",
}


class PackageUnavailableError(StandError):
    """The channel is reachable, but has no matching package for this platform."""


def get_cache_directory() -> Path:
    return Folder.find().cache_directory


def get_program_path(name: str) -> Path:
    """Install `name` if necessary: from conda-forge or, if that has no build, from its release."""
    if is_from_release(name):
        return _get_release_path(name)
    try:
        return install_environment(PACKAGES[BUNDLED_WITH.get(name, name)]) / "bin" / name
    except PackageUnavailableError:
        if name not in RELEASES:
            raise
    with _hold_install_lock():
        if not is_from_release(name):
            mirror = Folder.find().get_stand_variable("STAND_RELEASE_MIRROR") or DEFAULT_MIRROR
            print(
                _(
                    "Installing {name} {version} from {mirror}",
                    name=name,
                    version=RELEASES[name].version,
                    mirror=mirror,
                ),
                file=sys.stderr,
            )
            download_release(name, mirror, _get_release_path(name))
    return _get_release_path(name)


def is_from_release(name: str) -> bool:
    return name in RELEASES and _get_release_path(name).exists()


def install_environment(*specs: str) -> Path:
    """Install the conda packages `specs` if necessary, and return the environment's prefix."""
    digest = hashlib.sha256(repr(specs).encode()).hexdigest()[:6]
    prefix = get_cache_directory() / f"{specs[0].split()[0]}-{digest}"
    completion_marker = prefix / ".complete"
    if not completion_marker.exists():
        with _hold_install_lock():
            if not completion_marker.exists():
                shutil.rmtree(prefix, ignore_errors=True)
                # In a thread, because the caller may already be running an event loop.
                with ThreadPoolExecutor() as executor:
                    executor.submit(asyncio.run, _install_packages(specs, prefix)).result()
                completion_marker.touch()
    return prefix


def _get_release_path(name: str) -> Path:
    return get_cache_directory() / f"{name}-v{RELEASES[name].version}" / name


@contextmanager
def _hold_install_lock() -> Iterator[None]:
    cache_directory = get_cache_directory()
    create_directory(cache_directory, "STAND_CACHE")
    with (cache_directory / "install.lock").open("a") as lock_file:
        fcntl.flock(lock_file, fcntl.LOCK_EX)
        yield


async def _install_packages(specs: tuple[str, ...], prefix: Path) -> None:
    import rattler
    from rattler.exceptions import SolverError

    channel = Folder.find().get_stand_variable("STAND_CHANNEL") or "conda-forge"
    cache_directory = get_cache_directory()
    print(
        _("Installing {specs} from {channel}", specs=", ".join(specs), channel=channel),
        file=sys.stderr,
    )
    try:
        records = await rattler.solve(
            [channel],
            specs,
            gateway=rattler.Gateway(cache_directory / "index", show_progress=True),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, prefix, cache_directory / "packages", execute_link_scripts=False
        )
    except Exception as error:  # rattler's errors have no common base class
        reason = " ".join(str(error).split())[:300]
        if isinstance(error, SolverError):
            raise PackageUnavailableError(
                _(
                    "{channel} has no {specs} for this platform ({reason})",
                    channel=channel,
                    specs=specs[0],
                    reason=reason,
                )
            ) from error
        raise StandError(
            _(
                "cannot install {specs} ({reason}): check the network, or set STAND_CHANNEL to a "
                "mirror of conda-forge",
                specs=specs[0],
                reason=reason,
            )
        ) from error

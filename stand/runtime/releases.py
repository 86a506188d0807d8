"""Download a program's own release archive, for platforms where conda-forge has no build."""

import platform
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from stand.errors import StandError
from stand.i18n import _

DEFAULT_MIRROR = "https://github.com"
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


@dataclass(frozen=True)
class Release:
    """A GitHub release. The file names are templates with `{version}` and `{architecture}`."""

    repository: str
    version: str
    checksum_file: str
    linux_archive: str
    macos_archive: str

    def get_archive_name(self) -> str:
        template = self.macos_archive if platform.system() == "Darwin" else self.linux_archive
        architecture = ARCHITECTURES.get(platform.machine(), platform.machine())
        return template.format(version=self.version, architecture=architecture)


RELEASES = {
    "prometheus": Release(
        repository="prometheus/prometheus",
        version="3.15.0",
        checksum_file="sha256sums.txt",
        linux_archive="prometheus-{version}.linux-{architecture}.tar.gz",
        macos_archive="prometheus-{version}.darwin-{architecture}.tar.gz",
    ),
    "k6": Release(
        repository="grafana/k6",
        version="1.8.3",
        checksum_file="k6-v{version}-checksums.txt",
        linux_archive="k6-v{version}-linux-{architecture}.tar.gz",
        macos_archive="k6-v{version}-macos-{architecture}.zip",
    ),
    "traefik": Release(
        repository="traefik/traefik",
        version="3.7.1",
        checksum_file="traefik_v{version}_checksums.txt",
        linux_archive="traefik_v{version}_linux_{architecture}.tar.gz",
        macos_archive="traefik_v{version}_darwin_{architecture}.tar.gz",
    ),
}


def download_release(name: str, mirror: str, executable: Path) -> None:
    """Verify the archive of `name` against its published SHA-256, and extract `executable`."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    release = RELEASES[name]
    base_url = f"{mirror.rstrip('/')}/{release.repository}/releases/download/v{release.version}"
    archive_name = release.get_archive_name()
    checksum_name = release.checksum_file.format(version=release.version)
    executable.parent.mkdir(parents=True, exist_ok=True)
    try:
        with TemporaryDirectory(dir=executable.parent) as directory:
            checksum_file = pooch.retrieve(f"{base_url}/{checksum_name}", None, path=directory)
            paths = pooch.retrieve(
                f"{base_url}/{archive_name}",
                known_hash=f"sha256:{_read_checksum(Path(checksum_file), archive_name)}",
                fname=archive_name,
                path=directory,
                processor=pooch.Unzip() if archive_name.endswith(".zip") else pooch.Untar(),
            )
            extracted = {path.name: path for path in map(Path, paths)}
            if name not in extracted:
                raise ValueError(_("the archive contains no file {name}", name=name))
            extracted[name].chmod(0o755)  # zipfile does not restore the mode
            extracted[name].rename(executable)
    # pooch raises ValueError for a wrong checksum; the errors of requests derive from OSError.
    except (OSError, ValueError, tarfile.TarError, zipfile.BadZipFile) as error:
        raise StandError(
            _(
                "conda-forge has no {name} for this platform, and {base_url}/{archive_name} cannot"
                " be installed ({error}): check the network, or set STAND_RELEASE_MIRROR to a "
                "mirror of {default_mirror}",
                name=name,
                base_url=base_url,
                archive_name=archive_name,
                error=" ".join(str(error).split())[:300],
                default_mirror=DEFAULT_MIRROR,
            )
        ) from error


def _read_checksum(checksum_file: Path, archive_name: str) -> str:
    """`checksum_file` has the format of `sha256sum`."""
    for line in checksum_file.read_text(encoding="utf-8").splitlines():
        checksum, _separator, file_name = line.partition("  ")
        if file_name == archive_name:
            return checksum
    raise ValueError(
        _("the release lists no checksum for {archive_name}", archive_name=archive_name)
    )

"""Platforms that conda-forge has no build for, simulated by an empty channel and a mirror."""

import hashlib
import platform
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from stand.errors import StandError
from stand.runtime.programs import get_program_path
from tests.support import create_stand

# The release directory and checksum file of each program, as their build scripts name them.
RELEASE_PATHS = {
    "prometheus": ("prometheus/prometheus/releases/download/v3.15.0", "sha256sums.txt"),
    "k6": ("grafana/k6/releases/download/v1.8.3", "k6-v1.8.3-checksums.txt"),
    "traefik": ("traefik/traefik/releases/download/v3.7.1", "traefik_v3.7.1_checksums.txt"),
}
PROMETHEUS_ARCHIVE = "prometheus-3.15.0.darwin-arm64.tar.gz"


@pytest.fixture
def mirror_variables(tmp_path):
    for subdirectory in ("noarch", "linux-64", "linux-aarch64", "osx-64", "osx-arm64"):
        (tmp_path / "channel" / subdirectory).mkdir(parents=True)
        (tmp_path / "channel" / subdirectory / "repodata.json").write_text('{"packages": {}}')
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield {
            "STAND_CHANNEL": (tmp_path / "channel").as_uri(),
            "STAND_RELEASE_MIRROR": f"http://127.0.0.1:{server.server_port}/",
        }
        server.shutdown()


@pytest.fixture
def publish_release(tmp_path, monkeypatch, mirror_variables):
    """Configures this process for the mirror, on Apple Silicon unless a test overrides that."""
    for key, value in {**mirror_variables, "STAND_CACHE": tmp_path / "cache"}.items():
        monkeypatch.setenv(key, str(value))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(platform, "machine", lambda: "arm64")

    def publish_archive(name, archive_name):
        directory, checksum_name = RELEASE_PATHS[name]
        stem = archive_name.removesuffix(".tar.gz").removesuffix(".zip")
        content = tmp_path / "content" / ("" if name == "traefik" else stem)
        content.mkdir(parents=True)
        (content / name).write_text(f"#!/bin/sh\necho {archive_name}\n")
        archive = tmp_path / "mirror" / directory / archive_name
        archive_format = "zip" if archive_name.endswith(".zip") else "gztar"
        shutil.make_archive(archive.with_name(stem), archive_format, tmp_path / "content")
        checksum = hashlib.sha256(archive.read_bytes()).hexdigest()
        lines = f"{'0' * 64}  {archive_name}.sig\n{checksum}  {archive_name}\n"
        archive.with_name(checksum_name).write_text(lines)
        return archive

    return publish_archive


@pytest.mark.parametrize(
    ("system", "machine", "name", "archive_name"),
    [
        ("Darwin", "arm64", "prometheus", PROMETHEUS_ARCHIVE),
        ("Linux", "aarch64", "prometheus", "prometheus-3.15.0.linux-arm64.tar.gz"),
        ("Darwin", "arm64", "k6", "k6-v1.8.3-macos-arm64.zip"),
        ("Linux", "aarch64", "k6", "k6-v1.8.3-linux-arm64.tar.gz"),
        ("Darwin", "x86_64", "traefik", "traefik_v3.7.1_darwin_amd64.tar.gz"),
    ],
)
def test_a_program_is_installed_once_from_its_release(
    publish_release, monkeypatch, system, machine, name, archive_name
):
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    archive = publish_release(name, archive_name)
    path = get_program_path(name)
    assert subprocess.check_output([path], text=True) == f"{archive_name}\n"
    archive.unlink()
    assert get_program_path(name) == path


def test_an_archive_with_another_checksum_is_not_installed(publish_release, tmp_path):
    archive = publish_release("prometheus", PROMETHEUS_ARCHIVE)
    archive.write_bytes(archive.read_bytes() + b"\0")
    with pytest.raises(StandError, match="does not match the known hash"):
        get_program_path("prometheus")
    assert list((tmp_path / "cache").glob("prometheus*/*")) == []


def test_an_archive_without_a_published_checksum_is_not_installed(publish_release):
    publish_release("prometheus", PROMETHEUS_ARCHIVE).with_name("sha256sums.txt").write_text("")
    with pytest.raises(StandError, match=f"lists no checksum for {PROMETHEUS_ARCHIVE}"):
        get_program_path("prometheus")


def test_a_missing_package_is_not_reported_as_a_network_error(publish_release):
    with pytest.raises(StandError, match=r"has no postgresql 18\.\* for this platform") as error:
        get_program_path("postgres")
    assert "network" not in str(error.value)


def test_the_stand_starts_without_prometheus_and_gives_the_reason(tmp_path, mirror_variables):
    prefixes = [get_program_path(name).parent.parent for name in ("postgres", "redis-server")]
    with create_stand() as stand:
        cache_directory = stand.folder.path / "cache"
        cache_directory.mkdir()
        for prefix in prefixes:
            (cache_directory / prefix.name).symlink_to(prefix)
        variables = {**mirror_variables, "STAND_CACHE": cache_directory, "PATH": tmp_path}
        output = stand.run_cli("up", "--without=console,worker,telemetry", **variables).stdout
        assert "Skipped prometheus: conda-forge has no prometheus for this platform" in output
        assert "404" in output
        assert "prometheus" not in stand.runtime.get_states()
        assert stand.log_in_buyer().place_order().status_code == 201

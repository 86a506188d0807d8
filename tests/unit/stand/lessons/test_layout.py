"""`stand lessons link`, with a copy of the checkout's scripts and a temporary home directory."""

import shutil
import subprocess

import pytest

from stand.folder import ASSETS_DIRECTORY, Folder
from stand.lessons import layout

RUN_SCRIPT = "perf-lab/11-bottlenecks/run.sh"


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    path = tmp_path / "student's $clone"
    for name in layout.SCRIPTS.values():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ASSETS_DIRECTORY / name, path / name)
    (path / "scripts/stand").write_text('#!/bin/sh\necho "$@"\n')
    (path / "scripts/stand").chmod(0o755)
    monkeypatch.setattr(layout, "ASSETS_DIRECTORY", path)
    return path


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def install_files(checkout):
    return {result.path: result for result in layout.install_lesson_files(Folder(checkout, {}))}


def create_released_links(home, checkout):
    for name, source in layout.SCRIPTS.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).symlink_to(checkout / source)


@pytest.mark.parametrize("linked_checkout", [None, "same", "other", "moved"])
def test_writing_a_lesson_script_never_changes_a_checkout(home, checkout, linked_checkout):
    other = shutil.copytree(checkout, checkout.with_name("other"))
    if linked_checkout:
        target = checkout if linked_checkout == "same" else checkout.with_name(linked_checkout)
        create_released_links(home, target)

    assert all(result.succeeded for result in install_files(checkout).values())

    assert subprocess.check_output([home / RUN_SCRIPT, "a b"], text=True) == "lessons run a b\n"
    for name, source in layout.SCRIPTS.items():
        (home / name).write_text("the student's version")
        original = (ASSETS_DIRECTORY / source).read_bytes()
        assert (checkout / source).read_bytes() == (other / source).read_bytes() == original


def test_a_script_written_through_a_released_link_is_kept(home, checkout):
    create_released_links(home, checkout)
    (home / RUN_SCRIPT).write_text("the student's version")
    install_files(checkout)
    assert not (home / RUN_SCRIPT).is_symlink()
    assert (home / RUN_SCRIPT).read_text() == "the student's version"


@pytest.mark.parametrize("is_link", [False, True])
def test_the_students_files_are_never_overwritten(home, checkout, is_link):
    install_files(checkout)
    env_file = home / layout.STAND_LINK / ".env"
    assert env_file.read_text() == (ASSETS_DIRECTORY / ".env.example").read_text()
    env_file.write_text("CACHE_TTL=5\n")
    if is_link:
        (home / RUN_SCRIPT).unlink()
        (home / RUN_SCRIPT).symlink_to(home / "run.sh")
    (home / RUN_SCRIPT).write_text("the student's version")

    results = install_files(checkout)

    assert "left as it is" in results.pop(home / RUN_SCRIPT).description
    assert {result.description for result in results.values()} == {"up to date"}
    assert (home / RUN_SCRIPT).is_symlink() == is_link
    assert (home / RUN_SCRIPT).read_text() == "the student's version"
    assert env_file.read_text() == "CACHE_TTL=5\n"

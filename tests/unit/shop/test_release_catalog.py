import re
import subprocess
import sys
from pathlib import Path

import pytest

from shop.rollout import catalog, state
from stand.release import models
from tests.support import ROOT

VERSIONS = catalog.list_versions()


@pytest.mark.parametrize("version", VERSIONS[1:])
def test_a_release_applies_to_the_source_as_a_small_diff(version):
    release = catalog.load_release(version)
    for file, text in catalog.build_sources(version).items():
        compile(text, file, "exec")
    changed_lines = re.findall(
        r"(?m)^[+-](?!\+\+|--)", catalog.build_diff(release.based_on, version)
    )
    assert 0 < len(changed_lines) <= 40
    assert re.search("[а-я]", release.notes["ru"])


def test_no_release_uses_an_undefined_name(tmp_path):
    for version in VERSIONS:
        for file, text in catalog.build_sources(version).items():
            (tmp_path / f"{version}-{file.replace('/', '-')}").write_text(text)
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select=F"]
    result = subprocess.run([*command, tmp_path], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_oldest_release_is_the_source_on_disk():
    assert VERSIONS[0] == state.BASE_VERSION == models.BASE_VERSION
    assert catalog.build_sources(VERSIONS[0]) == {}


def test_the_master_imports_only_the_standard_library():
    code = "import shop.rollout.master"
    subprocess.run([sys.executable, "-S", "-c", code], cwd=ROOT, check=True)


@pytest.fixture
def write_release(tmp_path, monkeypatch):
    monkeypatch.setattr(catalog, "SOURCE_ROOT", tmp_path)
    monkeypatch.setattr(catalog, "RELEASES_DIRECTORY", tmp_path)
    monkeypatch.setattr(catalog, "list_versions", catalog.list_versions.__wrapped__)
    (tmp_path / "module.py").write_text("a = 1\nb = 1\n")

    def write_file(version, text, **options):
        Path(tmp_path, f"{version}.toml").write_text(f'notes.en = "x"\n{text}', **options)

    return write_file


def format_edit(old):
    return f"[[edits]]\nfile = 'module.py'\nold = '''\n{old}'''\nnew = '''\nc = 2\n'''\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (format_edit("d = 1"), "does not apply to module.py.*found 0"),
        (format_edit("= 1"), "does not apply to module.py.*found 2"),
        (format_edit(""), "does not apply to module.py"),
        ("based_on = '2.0.0'", "must be an older release"),
        ("[[edits]]\nfile = 'module.py'", "2.0.0.toml is invalid"),
        ("edits = [", "2.0.0.toml is invalid"),
    ],
)
def test_an_invalid_release_is_rejected_with_its_cause(write_release, text, message):
    write_release("2.0.0", text)
    with pytest.raises(catalog.ReleaseError, match=message):
        catalog.build_sources("2.0.0")


def test_a_release_saved_with_a_bom_and_crlf_applies(write_release):
    write_release("2.0.0", format_edit("a = 1\n"), encoding="utf-8-sig", newline="\r\n")
    assert catalog.build_sources("2.0.0") == {"module.py": "c = 2\nb = 1\n"}


def test_versions_are_ordered_by_number(write_release):
    for version in ("1.10.0", "1.9.0"):
        write_release(version, "")
    assert catalog.list_versions() == ["1.9.0", "1.10.0"]

"""No supported platform needs a compiler: every pinned package has a wheel for it."""

import subprocess
import sys
from importlib.metadata import distribution

import pytest
from packaging.requirements import Requirement

from tests.support import ROOT


def list_linux_tags(machine):
    # glibc 2.28 is Debian 10 and RHEL 8. pip does not expand these tags by itself.
    versions = ("2014", *(f"_2_{minor}" for minor in range(17, 29)))
    return [f"manylinux{version}_{machine}" for version in versions]


PLATFORMS = {
    "linux-x86_64": list_linux_tags("x86_64"),
    "linux-arm64": list_linux_tags("aarch64"),
    "macos-x86_64": ["macosx_13_0_x86_64"],
    "macos-arm64": ["macosx_13_0_arm64"],
}


def list_compiled_pins():
    """The pins of packages with native code. A pure Python wheel fits every platform."""
    lines = (ROOT / "requirements/stand.txt").read_text().splitlines()
    return [
        f"{requirement.name}{requirement.specifier}"
        for requirement in map(Requirement, lines)
        if not requirement.marker or requirement.marker.evaluate()
        if "-none-any" not in distribution(requirement.name).read_text("WHEEL")
    ]


@pytest.mark.long
@pytest.mark.parametrize("python_version", ["3.11", "3.12", "3.13", "3.14", "3.15"])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_compiled_package_has_a_wheel(platform, python_version, tmp_path):
    pins = list_compiled_pins()
    assert any(pin.startswith("asyncpg==") for pin in pins)
    result = subprocess.run(
        [
            *(sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"),
            *("--only-binary=:all:", f"--python-version={python_version}", f"--dest={tmp_path}"),
            *(f"--platform={tag}" for tag in PLATFORMS[platform]),
            *pins,
        ],
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr

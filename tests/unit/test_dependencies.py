"""The test environment has more packages than a user's, so a missing dependency could go unseen."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.support import ROOT

PACKAGES = ("shop", "payment", "servicekit", "stand")


def read_pinned_names(group):
    return set(re.findall(r"^[\w-]+", (ROOT / f"requirements/{group}.txt").read_text(), re.M))


def list_imported_modules(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_dependency_is_pinned():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    groups = {"stand": project["project"]["dependencies"], **project["dependency-groups"]}
    for group, dependencies in groups.items():
        names = {re.match(r"[\w-]+", dependency)[0] for dependency in dependencies}
        assert names <= read_pinned_names(group), "run scripts/lock"


def test_every_imported_package_is_installed_with_the_stand():
    pinned = read_pinned_names("stand")
    available = {*PACKAGES, *sys.stdlib_module_names} | {
        module
        for module, distributions in packages_distributions().items()
        if any(name.lower().replace("_", "-") in pinned for name in distributions)
    }
    missing = [
        f"{path.relative_to(ROOT)}: {module}"
        for package in PACKAGES
        for path in (ROOT / package).rglob("*.py")
        for module in list_imported_modules(path)
        if module not in available
    ]
    assert missing == []


def test_what_the_console_imports_on_demand_needs_no_local_runner():
    """requirements/image.txt leaves out the local runner's packages."""
    packages = ("console", "course", "drill", "engine", "faults", "incident", "profile", "release")
    modules = [
        ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for package in packages
        for path in (ROOT / "stand" / package).rglob("*.py")
        if not path.stem.startswith("__")
    ]
    script = "import sys; sys.modules.update(supervisor=None, rattler=None); import "
    command = [sys.executable, "-c", script + ", ".join(modules)]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")

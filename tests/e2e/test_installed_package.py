"""`pip install`, then the README's commands, for a user with no earlier state."""

import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import httpx
import pytest

from stand.folder import PORTS, get_port_variable
from stand.runtime.programs import get_cache_directory
from tests.support import ROOT, Buyer, reserve_ports

pytestmark = pytest.mark.realtime


def run_command(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def build_wheel(directory):
    run_command(sys.executable, "-m", "hatchling", "build", "-twheel", "-d", directory, cwd=ROOT)
    return next(directory.glob("*.whl"))


def create_git_url(directory):
    """A repository with the working tree's files, so that uncommitted changes are tested too."""
    run_command("git", "init", "--bare", directory / "stand.git")
    git = ["git", f"--git-dir={directory}/stand.git", f"--work-tree={ROOT}"]
    run_command(*git, "add", "--all", cwd=ROOT)
    run_command(*git, "-c", "user.name=Test", "-c", "user.email=test@shop.lab", "commit", "-mTest")
    return f"git+{(directory / 'stand.git').as_uri()}"


def install_package(source, venv):
    """The dependencies come from the test environment, which saves downloading them."""
    run_command(sys.executable, "-m", "venv", "--without-pip", venv)
    (site_packages,) = venv.glob("lib/*/site-packages")
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    pip = [venv / "bin/python", "-I", "-m", "pip"]
    run_command(*pip, "install", "--no-deps", "--no-build-isolation", "--ignore-installed", source)


@pytest.fixture
def directory():
    with tempfile.TemporaryDirectory(prefix="installed-", dir="/tmp") as name:
        Path(name).chmod(0o755)  # PostgreSQL may run as another user
        yield Path(name)


@pytest.mark.parametrize(
    "create_source", [pytest.param(build_wheel, marks=pytest.mark.long), create_git_url]
)
def test_the_installed_package_takes_an_order_and_runs_the_first_outage(directory, create_source):
    install_package(create_source(directory), directory / "venv")
    environment = {"PATH": os.defpath, "STAND_CACHE": str(get_cache_directory()), "COLUMNS": "160"}
    for variable in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
        (directory / variable).mkdir()
        environment[variable] = str(directory / variable)
    if os.geteuid() == 0:  # root's default is outside HOME
        environment["STAND_DATA"] = str(directory / "data")

    def run_stand(*arguments, **variables):
        command = [directory / "venv/bin/stand", *arguments]
        return run_command(*command, env=environment | variables, cwd=directory / "HOME")

    with reserve_ports() as free_ports:
        ports = dict(zip(PORTS, free_ports, strict=False))
        try:
            output = run_stand("up", **{get_port_variable(n): str(p) for n, p in ports.items()})
            assert "Skipped" not in output
            assert Path(re.search(r"Settings: (.*)", output)[1]).parent.is_dir()
            for url in re.findall(r"http://[^\s;]+", output):
                response = httpx.get(url, follow_redirects=True, trust_env=False, timeout=60)
                assert response.status_code == 200, url
            rules_url = f"http://127.0.0.1:{ports['prometheus']}/api/v1/rules"
            assert httpx.get(rules_url, trust_env=False).json()["data"]["groups"]

            shop_url = f"http://127.0.0.1:{ports['shop']}"
            credentials = {"email": "user0001@shop.lab", "password": "password"}
            token = Buyer(shop_url).post("/api/login", json=credentials).json()["token"]
            assert Buyer(shop_url, token).place_order().status_code == 201

            readme = (ROOT / "README.md").read_text()
            commands = re.findall(r"(?m)^scripts/stand ((?:load|set|reset)\b.*)", readme)
            outputs = [run_stand(*shlex.split(line, comments=True)) for line in commands[:6]]
            healthy, _, broken, _, cured, _ = outputs
            assert "database pool timeout" not in healthy
            assert "database pool timeout" in broken
            assert "bulkhead full" in cured
            assert "retry-storm" in run_stand("drill")
        finally:
            run_stand("down", "--wipe")

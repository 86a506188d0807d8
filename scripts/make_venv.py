"""Create .venv and install one of requirements/*.txt into it. Uses the standard library only.

pip installs uv, and uv installs the rest, several times faster than pip would.
"""

import ast
import fcntl
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
UV_REQUIREMENT = "uv==0.14.1"
# uv is an executable for any Python. With fewer tags to match, pip selects its wheel 2 s sooner.
UV_WHEEL_OPTIONS = (
    *("--only-binary=:all:", "--implementation=py", "--abi=none", "--python-version=3"),
    "--ignore-requires-python",
)
# The first start imports most modules of these packages. Without their bytecode, each of several
# processes would compile them at the same time, and keep the compiler's memory.
PRECOMPILED_PACKAGES = (
    *("aiohttp", "click", "fastapi", "google", "httpx", "pgqueuer", "prometheus_client"),
    *("pydantic", "pydantic_core", "pydantic_settings", "redis", "starlette", "structlog"),
    *("supervisor", "uvicorn"),
)
# uv does not read pip's configuration. These are its variables for the same settings.
UV_VARIABLES = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_INDEX",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "proxy": "ALL_PROXY",
}


def run_or_exit(*command: object, hint: str, variables: dict[str, str] | None = None) -> None:
    environment = (variables or {}) | dict(os.environ)
    if subprocess.run(
        list(map(str, command)), stdin=subprocess.DEVNULL, env=environment
    ).returncode:
        print(f"stand: cannot set up {VENV}: {hint}")
        sys.exit(2)


def convert_pip_settings(listing: str) -> dict[str, str]:
    """Convert the output of `pip config list`. As in pip, the later sections take precedence."""
    settings = dict(line.split("=", 1) for line in listing.splitlines())
    return {
        variable: " ".join(ast.literal_eval(settings[key]).split())
        for section in ("global", "install", ":env:")
        for name, variable in UV_VARIABLES.items()
        if (key := f"{section}.{name}") in settings
    }


def prepare_pip() -> list[object]:
    """Create the environment, and return a pip command. Installing pip takes seconds."""
    hint = "on Debian and Ubuntu, install python3-venv"
    if not PYTHON.exists():
        run_or_exit(sys.executable, "-m", "venv", "--clear", "--without-pip", VENV, hint=hint)
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    run_or_exit(sys.executable, "-m", "venv", VENV, hint=hint)
    return [PYTHON, "-m", "pip"]


def compile_shared_packages() -> None:
    """Compile on all cores. `compileall -j` would start a new pool for each directory."""
    paths = [
        path
        for package in PRECOMPILED_PACKAGES
        for path in VENV.glob(f"lib/*/site-packages/{package}/**/*.py")
        if not path.match("tests/*")
    ]
    command, count = (PYTHON, "-m", "compileall", "-qq"), os.cpu_count() or 1
    for process in [subprocess.Popen([*command, *paths[i::count]]) for i in range(count)]:
        process.wait()


def install_requirements(requirements: Path) -> None:
    pip, hint = prepare_pip(), "see the message above"
    with (
        tempfile.TemporaryDirectory(dir=VENV) as uv_directory,
        subprocess.Popen([*pip, "config", "list"], stdout=subprocess.PIPE, text=True) as config,
    ):
        options = ("--quiet", *UV_WHEEL_OPTIONS, "--no-user", "--target", uv_directory)
        variables = {"PIP_ROOT_USER_ACTION": "ignore", "PIP_REQUIRE_VIRTUALENV": "0"}
        run_or_exit(*pip, "install", *options, UV_REQUIREMENT, hint=hint, variables=variables)
        uv = (Path(uv_directory, "bin/uv"), "pip", "install", "--quiet", "--python", PYTHON)
        variables = convert_pip_settings(config.communicate()[0])
        run_or_exit(*uv, "--no-deps", "pip", "-r", requirements, hint=hint, variables=variables)
    compile_shared_packages()
    shutil.copy(requirements, VENV)


def main(requirements_name: str) -> None:
    # The lessons start several scripts at the same time.
    with Path(__file__).open() as lock_file:
        fcntl.flock(lock_file, fcntl.LOCK_EX)
        print(f"Installing Python packages into {VENV}. This happens once.", flush=True)
        install_requirements(ROOT / "requirements" / f"{requirements_name}.txt")


if __name__ == "__main__":
    main(sys.argv[1])

"""`stand profile` against the running shop."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.support.incidents import run_incident


@contextmanager
def send_requests(stand, path):
    is_stopped = threading.Event()

    def send_until_stopped():
        for _ in range(3000):
            if is_stopped.wait(0.02):
                return
            stand.shop.get(path).raise_for_status()

    with ThreadPoolExecutor() as threads:
        sender = threads.submit(send_until_stopped)
        try:
            yield
        finally:
            is_stopped.set()
        sender.result()


def test_the_profile_has_the_route_that_is_served(stand, tmp_path):
    output = tmp_path / "stacks.txt"
    with send_requests(stand, "/api/products?size=100"):
        terminal = stand.run_cli("profile", "--seconds", 1).stdout
        document = json.loads(
            stand.run_cli("profile", "--seconds", 2, "--json", "-o", output).stdout
        )
    assert "|busy event loop" in terminal
    assert "flame-graph" in (stand.folder.path / "shop-profile.html").read_text()
    files = {frame["file"] for stack in document["stacks"] for frame in stack["frames"]}
    assert "shop/api/catalogue.py" in files
    assert "shop/api/orders.py" not in files
    assert "(shop/api/catalogue.py)" in output.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--seconds", "61"], "at most 60, got 61"), (["-o", "a.png"], "must end in .html or .txt")],
)
def test_a_bad_option_is_named(stand, arguments, message):
    result = stand.run_cli("profile", *arguments, check=False)
    assert result.returncode == 2
    assert message in result.stderr


@pytest.mark.long
@pytest.mark.parametrize(
    ("incident", "function", "caller"),
    [
        ("release-regex", "Pattern.search", "reject_script_injection"),
        ("release-blocking-call", "checkpw", "UserRepository._verify_password"),
    ],
)
async def test_the_first_hot_spot_of_a_bad_release_is_its_blocking_call(
    stand, incident, function, caller
):
    async with run_incident(stand, incident):
        terminal = (await asyncio.to_thread(stand.run_cli, "profile", "--seconds", 3)).stdout
    print(terminal)
    first_row = terminal.partition("Called from")[2].splitlines()[1]
    assert function in first_row
    assert caller in first_row
    assert "hidden_fault" not in (stand.folder.path / "shop-profile.html").read_text()

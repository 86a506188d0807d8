"""The profiler attributes a blocked event loop to the call that blocks it, and not an await."""

import asyncio
import re
import sys
import time

import pytest
import uvloop

from servicekit.telemetry.profiler import record_profile


def match_with_backtracking():
    re.compile(r"(a+)+$").match("a" * 21 + "!")


def sleep_blocking():
    time.sleep(0.2)


@pytest.mark.parametrize(
    ("block", "expected_function"),
    [(match_with_backtracking, "Pattern.match"), (sleep_blocking, "sleep")],
)
def test_the_blocking_call_is_the_widest_stack(block, expected_function):
    async def handle_requests():
        while True:
            await asyncio.sleep(0.05)
            block()

    async def profile_requests():
        task = asyncio.create_task(handle_requests())
        try:
            return await record_profile(1)
        finally:
            task.cancel()

    with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        profile = runner.run(profile_requests())
    widest = max(profile["stacks"], key=lambda stack: stack["seconds"])
    functions = [function for function, _file in widest["frames"]]
    assert functions == ["handle_requests", block.__name__, expected_function]
    assert sum(stack["seconds"] for stack in profile["stacks"]) < profile["seconds"]
    assert sys.getprofile() is None

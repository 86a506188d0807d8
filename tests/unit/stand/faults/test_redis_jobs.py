import asyncio
from contextlib import suppress

from stand.faults.redis._common import run_reconnecting


async def test_a_job_that_swallows_a_cancellation_still_ends():
    started, ended = asyncio.Event(), asyncio.Event()

    async def run_job():
        started.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        try:
            await asyncio.Event().wait()
        finally:
            ended.set()

    task = asyncio.create_task(run_reconnecting(run_job))
    await started.wait()
    task.cancel()
    await asyncio.wait([task], timeout=30)
    assert (task.cancelled(), ended.is_set()) == (True, True)

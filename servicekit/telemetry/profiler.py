"""Sample the event loop's thread with pyinstrument. It costs nothing between profiles.

The samples are of wall-clock time, so a blocking call shows as well as a computation. An `await`
does not show: the event loop is idle, or runs another request, meanwhile.
"""

import asyncio
import os
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response

from servicekit.http.responses import JSONResponse

if TYPE_CHECKING:
    from pyinstrument.session import Session

MAX_SECONDS = 60
SAMPLE_INTERVAL_SECONDS = 0.001
# pyinstrument keeps every sample, about 7 KB each. So it runs in slices, which are then summed.
SLICE_SECONDS = 0.25
MAX_STACK_COUNT = 5000
OTHER_STACKS = (("(other stacks)", ""),)
# The profiler itself, and the route that a running incident calls every 2 s.
OMITTED_FRAMES = {
    ("record_profile", "servicekit/telemetry/profiler.py"),
    ("set_hidden_fault", "servicekit/http/knob_routes.py"),
}
EVENT_LOOP_FILE = "asyncio/runners.py"

Frame = tuple[str, str]  # the function and its file
Stack = tuple[Frame, ...]  # outermost first


def add_profile_route(admin_router: APIRouter) -> None:
    lock = asyncio.Lock()

    @admin_router.get("/profile")
    async def get_profile(seconds: Annotated[float, Query(gt=0, le=MAX_SECONDS)] = 1) -> Response:
        """Sample this worker process for `seconds`, and return the time of each call stack."""
        if lock.locked():
            raise HTTPException(409, "another profile is being recorded")
        async with lock:
            return JSONResponse(await record_profile(seconds))


async def record_profile(seconds: float) -> dict[str, Any]:
    os.environ.setdefault("PYINSTRUMENT_IGNORE_OVERHEAD_WARNING", "1")  # it would not be JSON
    from pyinstrument import Profiler

    totals: dict[Stack, float] = defaultdict(float)
    frames: dict[str, Frame] = {}
    duration = cpu_seconds = 0.0
    deadline = time.monotonic() + seconds
    while not duration or time.monotonic() < deadline:
        profiler = Profiler(SAMPLE_INTERVAL_SECONDS, async_mode="disabled")
        profiler.start()
        try:
            await asyncio.sleep(min(SLICE_SECONDS, deadline - time.monotonic()))
        finally:
            session = profiler.stop()
        duration, cpu_seconds = duration + session.duration, cpu_seconds + session.cpu_time
        for stack, sample_seconds in _parse_samples(session, frames):
            is_kept = stack in totals or len(totals) < MAX_STACK_COUNT
            totals[stack if is_kept else OTHER_STACKS] += sample_seconds
    return {
        "pid": os.getpid(),
        "seconds": duration,
        "cpu_seconds": cpu_seconds,
        "stacks": [{"frames": stack, "seconds": total} for stack, total in totals.items()],
    }


def _parse_samples(session: "Session", frames: dict[str, Frame]) -> Iterator[tuple[Stack, float]]:
    """Yield the frames above the event loop; a sample without any is idle time.

    `frames` caches the parsed frames across slices, because this runs on the event loop too.
    """
    for frame_texts, seconds in session.frame_records:
        stack: list[Frame] = []
        for text in reversed(frame_texts):
            frame = frames.get(text) or frames.setdefault(text, _parse_frame(text))
            if frame[1] == EVENT_LOOP_FILE:
                break
            stack.append(frame)
        if stack and OMITTED_FRAMES.isdisjoint(stack):
            yield tuple(reversed(stack)), seconds


def _parse_frame(text: str) -> Frame:
    from pyinstrument import frame as pyinstrument_frame

    frame = pyinstrument_frame.Frame(text, time=1)
    function = ".".join(filter(None, (frame.class_name, frame.function)))
    return function, _shorten_path(frame.file_path or "")


@lru_cache(1024)
def _shorten_path(path: str) -> str:
    """Return `path` relative to the entry of `sys.path` that it was imported from."""
    return min((path.removeprefix(f"{root}/") for root in sys.path if root), key=len)

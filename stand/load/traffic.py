"""Start visits on schedule and track those in flight."""

import asyncio
import math
import resource
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import islice
from random import Random
from typing import Self

from servicekit.http.tls import TlsConnector, aiohttp
from stand.client import StandClient
from stand.i18n import _
from stand.load.arrivals import generate_arrivals
from stand.load.buyers import BuyerPool, SessionStore
from stand.load.shortfalls import MAX_DELAY_SECONDS, ShortfallMonitor
from stand.load.stream import Stream
from stand.load.visit import RequestResult, StreamContext, Visit

MAX_IN_FLIGHT = 5000
# A double click holds two sockets; the rest is for the process's other files.
REQUIRED_OPEN_FILES = 2 * MAX_IN_FLIGHT + 200
# Below the services' keep-alive timeout, so that no connection is reused while it is closing.
KEEP_ALIVE_SECONDS = 30
# Counting the rest of an abandoned schedule must not itself take minutes.
MAX_COUNTED_ARRIVALS = 1_000_000


class Traffic:
    """An async context manager. Leaving it cancels the visits in flight.

    `record` receives the result of each request. The same `seed` gives the same visits.
    `headers` are sent with every request. `service` gets the streams that bypass the gateway.
    """

    def __init__(
        self,
        client: StandClient,
        record: Callable[[RequestResult], None],
        seed: int | None = None,
        *,
        headers: Mapping[str, str] | None = None,
        service: str = "shop",
    ) -> None:
        self._random = Random(seed)
        self.sessions = SessionStore(client)
        self.buyers = BuyerPool(Random(self._random.random()))
        self.pending_requests: set[RequestResult] = set()  # sent, and not yet recorded
        self.max_start_delay = 0.0  # seconds; a caller may reset it
        self._client = client
        self._record = record
        self._headers = headers
        self._service = service
        self._monitor = ShortfallMonitor()
        self._visits: set[asyncio.Task[None]] = set()
        self._active_offer_count = 0

    async def __aenter__(self) -> Self:
        _raise_open_file_limit()
        self._http = aiohttp.ClientSession(
            connector=TlsConnector(limit=0, keepalive_timeout=KEEP_ALIVE_SECONDS),
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers=self._headers,
            middlewares=self._create_middlewares(),
        )
        self._stall_detector = asyncio.create_task(
            self._monitor.detect_stalls(lambda: bool(self._active_offer_count or self._visits))
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        self._stall_detector.cancel()
        await asyncio.wait([self._stall_detector])
        await self.abandon()
        await self._http.close()

    @property
    def in_flight(self) -> int:
        return len(self._visits)

    @property
    def started_count(self) -> int:
        return self._monitor.started_count

    @property
    def skipped_count(self) -> int:
        """Visits that were due but that the generator could not start or could not finish."""
        return self._monitor.skipped_visits.total() + self._monitor.unsent_requests.total()

    @property
    def is_complete(self) -> bool:
        """False if the generator skipped a request, stalled or crashed."""
        return self._monitor.is_complete

    def list_shortfalls(self) -> list[str]:
        """Describe how the load differed from its schedule because of the generator itself."""
        return self._monitor.list_messages()

    async def prepare(self, streams: Mapping[str, Stream]) -> None:
        """Log the buyers in, if `streams` have any."""
        if not self.sessions.tokens and any(stream.buyer_ids for stream in streams.values()):
            await self.sessions.issue_tokens()

    async def offer(
        self, streams: Mapping[str, Stream], seconds: float, limit: float | None = None
    ) -> float:
        """Start the visits of `streams` for `seconds`, then at the last rate until `limit`.

        Returns once the last visit has started. The result is the load's duration in seconds: less
        than the limit if `visits` ended it, and 0 for a single herd.
        Cancelling this leaves the visits in flight running.
        """
        await self.prepare(streams)
        started_at, limit, loops = time.monotonic(), limit or seconds, []
        for name, stream in streams.items():
            context = StreamContext(
                name=name,
                stream=stream,
                base_url=self._client.get_url("gateway" if stream.gateway else self._service),
                http=self._http,
                sessions=self.sessions,
                monitor=self._monitor,
                pending_requests=self.pending_requests,
                on_result=self._record,
            )
            random = Random(self._random.random())
            if stream.users:
                loops.append(self._run_closed_loop(context, random, started_at, limit))
            else:
                loops.append(self._run_open_loop(context, random, started_at, seconds, limit))
        self._active_offer_count += 1
        try:
            return max(await asyncio.gather(*loops), default=0)
        except Exception as error:
            self._monitor.crash = error  # a caller that runs this as a task may never await it
            raise
        finally:
            self._active_offer_count -= 1

    async def drain(self) -> None:
        """Wait for the visits in flight. Re-raises the exception of a crash in the generator."""
        while self._visits:
            await asyncio.wait(self._visits)
        if self._monitor.crash:
            raise self._monitor.crash

    async def abandon(self) -> None:
        """Cancel the visits in flight."""
        for visit in self._visits:
            visit.cancel()
        await asyncio.gather(*self._visits, return_exceptions=True)

    def _create_middlewares(self) -> list[aiohttp.ClientMiddlewareType]:
        if not (self._client.folder and self._client.folder.namespace):
            return []
        from stand.load.tunnel import create_middleware
        from stand.runtime.kubernetes.tunnel import get_tunnel

        return [create_middleware(get_tunnel(self._client.folder), self._monitor)]

    async def _run_open_loop(
        self,
        context: StreamContext,
        random: Random,
        started_at: float,
        seconds: float,
        limit: float,
    ) -> float:
        stream = context.stream
        all_offsets = generate_arrivals(stream, seconds, limit, random)
        offsets = islice(all_offsets, stream.visits)
        for index, offset in enumerate(offsets):
            scheduled_at = started_at + offset
            while (remaining := scheduled_at - time.monotonic()) > 0:
                await asyncio.sleep(max(remaining, 0.001))
            if time.monotonic() > started_at + limit + MAX_DELAY_SECONDS:
                skipped_count = 1 + sum(1 for _ in islice(offsets, MAX_COUNTED_ARRIVALS))
                self._monitor.skipped_visits[_("it was behind when the time ended")] += (
                    skipped_count
                )
                return limit
            self._start_visit(context, random, scheduled_at)
            if index % 100 == 99:
                await asyncio.sleep(0)  # let the started visits run during a herd
        if stream.herd and not stream.every:
            return 0
        # The load lasts until the first visit that `stream.visits` excludes would have started.
        if stream.herd and stream.every and stream.visits:
            return min(limit, stream.start + math.ceil(stream.visits / stream.herd) * stream.every)
        return next(all_offsets, limit)

    async def _run_closed_loop(
        self, context: StreamContext, random: Random, started_at: float, limit: float
    ) -> float:
        stream, deadline = context.stream, started_at + limit
        visit_count = 0

        def has_next_visit() -> bool:
            return time.monotonic() < deadline and visit_count != stream.visits

        async def run_user() -> None:
            nonlocal visit_count
            await asyncio.sleep(stream.start)
            while has_next_visit():
                visit_count += 1
                if visit := self._start_visit(context, random, time.monotonic()):
                    await asyncio.wait([visit])
                if has_next_visit():
                    pause = stream.think if visit else max(stream.think, 0.01)
                    await asyncio.sleep(min(pause, deadline - time.monotonic()))

        await asyncio.gather(*(run_user() for _ in range(stream.users)))
        return min(time.monotonic() - started_at, limit)

    def _start_visit(
        self, context: StreamContext, random: Random, scheduled_at: float
    ) -> asyncio.Task[None] | None:
        if len(self._visits) >= MAX_IN_FLIGHT:
            self._monitor.skipped_visits[
                _("{max_in_flight} were already in flight", max_in_flight=MAX_IN_FLIGHT)
            ] += 1
            return None
        buyer = self.buyers.acquire_buyer(context.stream, random)
        if buyer is None:
            self._monitor.skipped_visits[_("no buyer was free")] += 1
            return None

        def on_visit_done(task: asyncio.Task[None]) -> None:
            self._visits.discard(task)
            self.buyers.release_buyer(context.stream, buyer)
            if not task.cancelled() and (error := task.exception()):
                self._monitor.crash = self._monitor.crash or error

        delay = time.monotonic() - scheduled_at
        self._monitor.record_start(delay)
        self.max_start_delay = max(self.max_start_delay, delay)
        task = asyncio.create_task(Visit(context, buyer, random).run_steps(scheduled_at))
        task.add_done_callback(on_visit_done)
        self._visits.add(task)
        return task


def _raise_open_file_limit() -> None:
    """Each request in flight needs a file descriptor, and the soft limit on macOS is 256."""
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    new_limit = max(soft_limit, min(REQUIRED_OPEN_FILES, hard_limit))
    with suppress(ValueError, OSError):  # a request that finds no descriptor reports it
        resource.setrlimit(resource.RLIMIT_NOFILE, (new_limit, hard_limit))

"""Detect what would invalidate an experiment: other traffic, knob changes and hidden faults."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from stand.client import StandClient
from stand.engine.journal import HIDDEN_FAULT_PATH
from stand.errors import StandError
from stand.i18n import _
from stand.knobs import SERVICES, Value, format_value
from stand.metrics import SCRAPE_TIMEOUT, MetricHistory

# The shop counts each API request without this header in EXTERNAL_REQUESTS.
EXPERIMENT_HEADERS = {"X-Stand-Experiment": "1"}
EXTERNAL_REQUESTS = "shop_external_requests_total"
POLL_INTERVAL_SECONDS = 1


class InconclusiveError(StandError):
    """Something other than the experiment may have decided its result."""

    def __init__(self, cause: str) -> None:
        super().__init__(_("no verdict: {cause}", cause=cause))


class InterferenceMonitor:
    """A service that does not respond is skipped: the experiment may have stopped it."""

    def __init__(
        self, client: StandClient, knob_values: Mapping[str, Value], *, allow_hidden_fault: bool
    ) -> None:
        self._client = client
        self._expected_values = dict(knob_values)
        self._allow_hidden_fault = allow_hidden_fault
        self._history = MetricHistory()
        self._scrape_lock = asyncio.Lock()  # scrapes out of order would look like a restart
        self._own_changes_started = self._own_changes_finished = 0
        self._cause = ""
        self._detected = asyncio.Event()

    @contextmanager
    def expect_knob_change(self, values: Mapping[str, Value]) -> Iterator[None]:
        """Wrap the experiment's own change of knobs in this."""
        self._own_changes_started += 1
        self._expected_values |= values
        try:
            yield
        finally:
            self._own_changes_finished += 1

    async def check_now(self) -> None:
        """Raise InconclusiveError if anything has interfered since the first check."""
        await self._poll_services()
        self._raise_if_detected()

    async def sleep_unless_detected(self, seconds: float) -> None:
        """Sleep, but raise InconclusiveError as soon as `run_forever` detects something."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._detected.wait(), seconds)
        self._raise_if_detected()

    async def run_forever(self) -> None:
        while True:
            await asyncio.sleep(POLL_INTERVAL_SECONDS)
            await self._poll_services()

    async def _poll_services(self) -> None:
        checks = [self._check_traffic(), *map(self._check_knobs, SERVICES)]
        if not self._allow_hidden_fault:
            checks += map(self._check_hidden_fault, SERVICES)
        await asyncio.gather(*checks)

    async def _check_traffic(self) -> None:
        with suppress(StandError):
            async with self._scrape_lock:
                text = await self._client.get_text(
                    "shop", "/metrics", accept="text/plain", timeout=SCRAPE_TIMEOUT
                )
                # Without the CPU metric, only a decrease of this counter is read as a restart.
                lines = [line for line in text.splitlines() if EXTERNAL_REQUESTS in line]
                now = asyncio.get_running_loop().time()
                self._history.add_scrape("shop", now, "\n".join(lines))
            if count := self._history.counter(EXTERNAL_REQUESTS, {})[-1][1]:
                self._record_cause(
                    _(
                        "other traffic reached the shop during the run (API requests so far: "
                        "{count:.0f}); stop it and run again",
                        count=count,
                    )
                )

    async def _check_knobs(self, service: str) -> None:
        finished_before = self._own_changes_finished
        with suppress(StandError):
            values = await self._get_json(service, "/admin/config")
            if self._own_changes_started != finished_before:
                return  # the response may be from before or after the experiment's own change
            changes = [
                _(
                    "{key} is {value}, expected {expected}",
                    key=key,
                    value=format_value(value),
                    expected=format_value(expected),
                )
                for key, value in values.items()
                if value != (expected := self._expected_values[key])
            ]
            if changes:
                self._record_cause(
                    _("a knob was changed during the run: {changes}", changes="; ".join(changes))
                )

    async def _check_hidden_fault(self, service: str) -> None:
        with suppress(StandError):
            if (await self._get_json(service, HIDDEN_FAULT_PATH))["active"]:
                # It names no service, so that the fault stays hidden.
                self._record_cause(_("a hidden fault is active; `stand reset` removes it"))

    async def _get_json(self, service: str, path: str) -> dict[str, Value]:
        return dict(await self._client.request_json(service, "GET", path, timeout=SCRAPE_TIMEOUT))

    def _record_cause(self, cause: str) -> None:
        self._cause = self._cause or cause
        self._detected.set()

    def _raise_if_detected(self) -> None:
        if self._cause:
            raise InconclusiveError(self._cause)

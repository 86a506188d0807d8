"""Time out commands when their server stops replying, but not when this process is overloaded.

A plain timer cannot tell the two apart: in a burst it expires while the reply waits to be read. So
time is counted in ticks, and a tick needs an iteration of the event loop, which also reads replies.
"""

import asyncio

TICK_SECONDS = 0.1
SILENCE_TICKS = 10  # the limit for a command while no command gets a reply
MAX_TICKS = 60  # the limit while others do: a burst queues for connections


class ReplyWatchdog:
    def __init__(self) -> None:
        self._start_ticks: dict[asyncio.Timeout, int] = {}
        self._tick = self._last_reply_tick = 0
        self._is_ticking = False

    def add_command(self, timeout: asyncio.Timeout) -> None:
        """`timeout` has no deadline of its own; the watchdog expires it."""
        self._start_ticks[timeout] = self._tick
        if not self._is_ticking:
            self._schedule_tick()

    def remove_command(self, timeout: asyncio.Timeout) -> None:
        self._start_ticks.pop(timeout, None)

    def record_reply(self) -> None:
        self._last_reply_tick = self._tick

    def _schedule_tick(self) -> None:
        self._is_ticking = bool(self._start_ticks)
        if self._is_ticking:
            asyncio.get_running_loop().call_later(TICK_SECONDS, self._expire_commands)

    def _expire_commands(self) -> None:
        self._tick += 1
        is_silent = self._tick - self._last_reply_tick >= SILENCE_TICKS
        limit = SILENCE_TICKS if is_silent else MAX_TICKS
        for timeout, start_tick in list(self._start_ticks.items()):
            if self._tick - start_tick >= limit:
                self.remove_command(timeout)
                timeout.reschedule(0)
        self._schedule_tick()

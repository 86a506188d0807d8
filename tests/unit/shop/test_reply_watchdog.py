import asyncio
import time

import pytest

from shop.storage import reply_watchdog
from shop.storage.reply_watchdog import MAX_TICKS, SILENCE_TICKS, ReplyWatchdog

TICK_SECONDS = 0.001


@pytest.fixture
def watchdog(monkeypatch):
    monkeypatch.setattr(reply_watchdog, "TICK_SECONDS", TICK_SECONDS)
    return ReplyWatchdog()


@pytest.mark.parametrize(("others_reply", "expected"), [(False, SILENCE_TICKS), (True, MAX_TICKS)])
async def test_a_command_with_no_reply_expires(watchdog, others_reply, expected):
    async def wait_for_reply():
        async with asyncio.timeout(None) as timeout:
            watchdog.add_command(timeout)
            while True:
                await asyncio.sleep(0)
                if others_reply:
                    watchdog.record_reply()

    with pytest.raises(TimeoutError):
        await wait_for_reply()
    assert watchdog._tick == expected


async def test_a_blocked_event_loop_does_not_expire_a_command(watchdog):
    async with asyncio.timeout(None) as timeout:
        watchdog.add_command(timeout)
        time.sleep(2 * MAX_TICKS * TICK_SECONDS)
        for _ in range(3):
            await asyncio.sleep(0)
        watchdog.remove_command(timeout)
    assert not timeout.expired()

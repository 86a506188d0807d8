import asyncio
import time

import pytest

from payment import processor
from payment.capacity import MAX_QUEUE_LENGTH, CapacityLimiter
from payment.errors import OverCapacityError
from tests.support.helpers import (
    STALLED_CAPACITY,
    yield_to_event_loop,
)


@pytest.mark.parametrize("draw", [0.0, 0.5, 1 - 2**-53])
def test_a_rate_of_0_never_strikes_and_1_always_does(monkeypatch, draw):
    monkeypatch.setattr(processor.random, "random", lambda: draw)
    assert (processor.should_inject_fault(0), processor.should_inject_fault(1)) == (False, True)


async def test_capacity_serves_in_order_no_faster_than_its_rate_from_a_bounded_queue():
    rate, served = STALLED_CAPACITY, []
    capacity = CapacityLimiter(lambda: rate)

    async def call(number):
        await capacity.wait_for_slot(lambda: True)
        served.append(number)

    started_at = time.monotonic()
    calls = [asyncio.create_task(call(number)) for number in range(MAX_QUEUE_LENGTH)]
    await yield_to_event_loop(2)
    with pytest.raises(OverCapacityError) as rejection:
        await call("one too many")
    assert rejection.value.headers == {"Retry-After": "1"}
    rate = 500
    await asyncio.gather(*calls)
    assert served == list(range(MAX_QUEUE_LENGTH))
    assert time.monotonic() - started_at >= (MAX_QUEUE_LENGTH - 1) / rate

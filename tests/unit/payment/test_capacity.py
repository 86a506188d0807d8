import asyncio
import time

from payment.capacity import CapacityLimiter


async def test_a_backlog_drains_at_the_restored_capacity_not_at_once():
    rate = 0.01
    capacity = CapacityLimiter(lambda: rate)
    backlog = asyncio.gather(*(capacity.wait_for_slot(lambda: True) for _ in range(22)))
    await asyncio.sleep(0.5)
    rate, restored = 40, time.monotonic()
    await backlog
    assert time.monotonic() - restored >= 19 / rate

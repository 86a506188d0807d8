from asyncio import sleep
from random import SystemRandom


async def call_with_retries(attempt, is_transient, *, max_retries, base_seconds, max_seconds):
    try:
        return await attempt()
    except BaseException as error:
        if not (max_retries and is_transient(error)):
            raise
    await sleep(min(base_seconds, max_seconds) * (1 + SystemRandom().random()) / 2)
    return await call_with_retries(
        attempt,
        is_transient,
        max_retries=max_retries - 1,
        base_seconds=2 * base_seconds,
        max_seconds=max_seconds,
    )

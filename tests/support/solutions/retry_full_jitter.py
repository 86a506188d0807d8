import asyncio
import random


async def call_with_retries(attempt, is_transient, *, max_retries, base_seconds, max_seconds):
    for retry_index in range(max_retries + 1):
        try:
            return await attempt()
        except Exception as error:
            if not is_transient(error) or retry_index == max_retries:
                raise
        limit = min(max_seconds, base_seconds * 2**retry_index)
        await asyncio.sleep(random.uniform(0, limit))

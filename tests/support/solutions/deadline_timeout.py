import asyncio
import time


class Deadline:
    def __init__(self, *, seconds):
        self.seconds = seconds
        self.expires_at = time.monotonic() + seconds

    def get_remaining_seconds(self):
        return max(0, self.expires_at - time.monotonic())

    async def run(self, operation):
        if not self.get_remaining_seconds():
            raise TimeoutError
        async with asyncio.timeout(self.get_remaining_seconds()):
            return await operation()

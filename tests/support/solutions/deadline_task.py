from __future__ import annotations

import asyncio
from dataclasses import dataclass, field
from time import time


@dataclass
class Deadline:
    seconds: float
    created_at: float = field(default_factory=time)

    def get_remaining_seconds(self):
        return self.seconds - min(self.seconds, time() - self.created_at)

    async def run(self, operation):
        if remaining := self.get_remaining_seconds():
            task = asyncio.ensure_future(operation())
            try:
                await asyncio.wait([task], timeout=remaining)
                if task.done():
                    return task.result()
            finally:
                task.cancel()
        raise TimeoutError("the deadline has expired")

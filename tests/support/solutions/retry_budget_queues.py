import time
from collections import deque


class RetryBudget:
    def __init__(self, *, ratio, reserve, window_seconds):
        self.ratio, self.reserve, self.window_seconds = ratio, reserve, window_seconds
        self.calls = deque()
        self.retries = deque()

    def record_call(self):
        self.calls.append(time.monotonic())

    def try_acquire_retry(self):
        now = time.monotonic()
        for times in (self.calls, self.retries):
            while times and times[0] <= now - self.window_seconds:
                times.popleft()
        if len(self.retries) + 1 > self.reserve + self.ratio * len(self.calls):
            return False
        self.retries.append(now)
        return True

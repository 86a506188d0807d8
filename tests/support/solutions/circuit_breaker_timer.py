import asyncio
import math


class CircuitBreaker:
    def __init__(self, *, window_size, failure_rate, open_seconds):
        self.window_size, self.open_seconds = window_size, open_seconds
        self.failure_limit = math.ceil(window_size * failure_rate)
        self.history, self.permits, self.is_trial = "", math.inf, False

    def try_acquire_permission(self):
        is_permitted = self.permits > 0
        self.permits -= is_permitted
        return is_permitted

    def record_success(self):
        self._record_result("+")

    def record_failure(self):
        self._record_result("-")

    def _record_result(self, mark):
        if self.is_trial:
            self.history, self.permits, self.is_trial = "", math.inf, False
            should_open = mark == "-"
        else:
            self.history = (self.history + mark)[-self.window_size :]
            is_full = self.permits and len(self.history) == self.window_size
            should_open = is_full and self.history.count("-") >= self.failure_limit
        if should_open:
            self.permits = 0
            asyncio.get_running_loop().call_later(self.open_seconds, self._start_trial)

    def _start_trial(self):
        self.permits, self.is_trial = 1, True

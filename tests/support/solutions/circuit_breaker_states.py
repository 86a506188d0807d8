import time
from collections import deque


class CircuitBreaker:
    def __init__(self, *, window_size, failure_rate, open_seconds):
        self.failure_rate, self.open_seconds = failure_rate, open_seconds
        self.results = deque(maxlen=window_size)
        self.state, self.opened_at = "closed", 0

    def try_acquire_permission(self):
        if self.state == "open" and time.monotonic() >= self.opened_at + self.open_seconds:
            self.state = "half open"
            return True
        return self.state == "closed"

    def record_success(self):
        if self.state == "half open":
            self.state = "closed"
            self.results.clear()
        elif self.state == "closed":
            self.add_result(False)

    def record_failure(self):
        if self.state == "half open":
            self.open_circuit()
        elif self.state == "closed":
            self.add_result(True)

    def add_result(self, is_failure):
        self.results.append(is_failure)
        is_full = len(self.results) == self.results.maxlen
        if is_full and sum(self.results) / len(self.results) >= self.failure_rate:
            self.open_circuit()

    def open_circuit(self):
        self.state, self.opened_at = "open", time.monotonic()

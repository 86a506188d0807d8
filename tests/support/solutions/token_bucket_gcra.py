"""The generic cell rate algorithm: one timestamp for each client, and no count of tokens."""

from time import monotonic_ns


class TokenBucket:
    def __init__(self, *, rate, burst):
        self.interval = round(1e9 / rate)
        self.tolerance = (burst - 1) * self.interval
        self.full_at = {}

    def try_acquire(self, client):
        if self.get_retry_after(client):
            return False
        self.full_at[client] = max(self.full_at.get(client, 0), monotonic_ns()) + self.interval
        return True

    def get_retry_after(self, client):
        return max(0, self.full_at.get(client, 0) - self.tolerance - monotonic_ns()) / 1e9

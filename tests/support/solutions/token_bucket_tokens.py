import time


class TokenBucket:
    def __init__(self, *, rate, burst):
        self.rate, self.burst = rate, burst
        self.buckets = {}

    def count_tokens(self, client):
        tokens, updated_at = self.buckets.get(client, (self.burst, time.monotonic()))
        return min(self.burst, tokens + (time.monotonic() - updated_at) * self.rate)

    def try_acquire(self, client):
        tokens = self.count_tokens(client)
        if tokens < 1:
            return False
        self.buckets[client] = (tokens - 1, time.monotonic())
        return True

    def get_retry_after(self, client):
        return max(0, 1 - self.count_tokens(client)) / self.rate

import asyncio


class RetryBudget:
    def __init__(self, *, ratio, reserve, window_seconds):
        self.ratio, self.balance, self.window_seconds = ratio, reserve, window_seconds

    def record_call(self):
        self._add_until_expiry(self.ratio)

    def try_acquire_retry(self):
        if is_granted := self.balance > 1 - 1e-9:
            self._add_until_expiry(-1)
        return is_granted

    def _add_until_expiry(self, amount):
        def undo_addition():
            self.balance -= amount

        self.balance += amount
        asyncio.get_running_loop().call_later(self.window_seconds, undo_addition)

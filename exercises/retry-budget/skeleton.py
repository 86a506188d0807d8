"""$task"""


class RetryBudget:
    def __init__(self, *, ratio: float, reserve: int, window_seconds: float) -> None:
        raise NotImplementedError

    def record_call(self) -> None:
        """$record_call"""
        raise NotImplementedError

    def try_acquire_retry(self) -> bool:
        """$try_acquire_retry"""
        raise NotImplementedError

"""$task"""


class TokenBucket:
    def __init__(self, *, rate: float, burst: int) -> None:
        raise NotImplementedError

    def try_acquire(self, client: str) -> bool:
        """$try_acquire"""
        raise NotImplementedError

    def get_retry_after(self, client: str) -> float:
        """$get_retry_after"""
        raise NotImplementedError

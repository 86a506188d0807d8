"""$task"""


class CircuitBreaker:
    def __init__(self, *, window_size: int, failure_rate: float, open_seconds: float) -> None:
        raise NotImplementedError

    def try_acquire_permission(self) -> bool:
        """$try_acquire_permission"""
        raise NotImplementedError

    def record_success(self) -> None:
        """$record_success"""
        raise NotImplementedError

    def record_failure(self) -> None:
        """$record_failure"""
        raise NotImplementedError

"""$task"""

from collections.abc import Awaitable, Callable
from typing import TypeVar

Result = TypeVar("Result")


class Deadline:
    def __init__(self, *, seconds: float) -> None:
        raise NotImplementedError

    def get_remaining_seconds(self) -> float:
        """$get_remaining_seconds"""
        raise NotImplementedError

    async def run(self, operation: Callable[[], Awaitable[Result]]) -> Result:
        """$run"""
        raise NotImplementedError

"""$task"""

from collections.abc import Awaitable, Callable
from typing import TypeVar

Result = TypeVar("Result")


async def call_with_retries(
    attempt: Callable[[], Awaitable[Result]],
    is_transient: Callable[[BaseException], bool],
    *,
    max_retries: int,
    base_seconds: float,
    max_seconds: float,
) -> Result:
    """$call_with_retries"""
    raise NotImplementedError

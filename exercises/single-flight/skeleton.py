"""$task"""

from collections.abc import Callable, Coroutine, Hashable
from typing import Any


class SingleFlight:
    def __init__(self) -> None:
        raise NotImplementedError

    async def load_once(
        self, key: Hashable, load: Callable[[], Coroutine[Any, Any, bytes]]
    ) -> bytes:
        """$load_once"""
        raise NotImplementedError

"""$task"""

from collections.abc import Iterator
from contextlib import contextmanager


class BulkheadFullError(Exception):
    """$error"""


class Bulkhead:
    def __init__(self, *, shared_slots: int, vip_slots: int) -> None:
        raise NotImplementedError

    @contextmanager
    def acquire_slot(self, *, is_vip: bool) -> Iterator[None]:
        """$acquire_slot"""
        raise NotImplementedError

"""Fail fast.

Problem: a request that joins a long queue for a connection waits five seconds and then fails.

Rule: when the queue already has the maximum number of waiters, reject the request immediately.

Signals: `shop_db_pool_waiting` stops at the limit; 503 `database busy` within milliseconds;
`shop_fail_fast_total`; log field `fail_fast_ahead`.
"""

from collections.abc import Callable

from shop.domain.errors import DatabaseError


class DatabaseBusyError(DatabaseError):
    detail = "database busy"


def check_queue_length(
    waiter_count: int, max_waiter_count: int, on_rejected: Callable[[int], None]
) -> None:
    """Raise DatabaseBusyError if the queue is full. `max_waiter_count` 0 means no limit."""
    if 0 < max_waiter_count <= waiter_count:
        on_rejected(waiter_count)
        raise DatabaseBusyError(retry_after=1)

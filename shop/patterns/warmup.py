"""Cache warm-up.

Problem: an empty cache sends the whole load to the database, just after the system has restarted.

Rule: load the hot keys in one query before they are requested. A marker key in the cache records
the warm-up, so a flush or a restart of Redis triggers the next one, and only one worker runs it.

Signals: no peak of misses after FLUSHALL; `shop_cache_warmed_total`; a `cache warmed` log line and
a `cache.warmup` trace.
"""

from collections.abc import Awaitable, Callable

CHECK_INTERVAL_SECONDS = 0.05


class CacheWarmer:
    def __init__(
        self,
        set_marker_if_absent: Callable[[], Awaitable[bool]],
        load_hot_keys: Callable[[], Awaitable[None]],
    ) -> None:
        self._set_marker_if_absent = set_marker_if_absent
        self._load_hot_keys = load_hot_keys
        self._is_due = True  # at startup, after being enabled, and after a failed warm-up

    async def warm_if_due(self, is_enabled: bool) -> None:
        if not is_enabled or await self._set_marker_if_absent():
            self._is_due = True
        if is_enabled and self._is_due:
            await self._load_hot_keys()
            self._is_due = False

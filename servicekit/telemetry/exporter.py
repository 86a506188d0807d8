"""Export log lines or spans in batches. A slow or absent back end never delays a request.

A batch stays in a bounded backlog until the primary back end (Loki or Tempo) accepts it. While that
is unavailable, a copy goes to the fallback, the embedded store.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

import httpx
from prometheus_client import Counter

Item = TypeVar("Item")

BATCH_ITEMS = 256
BACKLOG_BYTES = 4 * 1024 * 1024
FLUSH_SECONDS = 0.3
RETRY_SECONDS = 2
IDLE_WAIT_SECONDS = 5

SENT = Counter("telemetry_sent_total", "Log lines and spans delivered.", ["signal"])
DROPPED = Counter("telemetry_dropped_total", "Log lines and spans never delivered.", ["signal"])


@dataclass(slots=True)
class _Batch:
    body: bytes
    item_count: int
    is_counted: bool = False  # in SENT or in DROPPED


class BatchExporter(Generic[Item]):
    def __init__(
        self,
        signal: str,
        url: str,
        fallback_url: str,
        content_type: str,
        encode_items: Callable[[list[Item]], bytes],
    ) -> None:
        self._url = url
        self._fallback_url = fallback_url
        self._headers = {"Content-Type": content_type}
        self._encode_items = encode_items
        self._sent, self._dropped = SENT.labels(signal), DROPPED.labels(signal)
        self._pending_items: list[Item] = []
        self._backlog: deque[_Batch] = deque()
        self._backlog_bytes = 0
        self._is_primary_available = True
        self._item_added = asyncio.Event()

    def add_item(self, item: Item) -> None:
        self._pending_items.append(item)
        self._item_added.set()
        if len(self._pending_items) >= BATCH_ITEMS:
            self._enqueue_batch()

    async def run_forever(self, client: httpx.AsyncClient) -> None:
        """Two loops, so that a slow connection attempt to the primary does not delay the copy."""

        async def export_to_primary() -> None:
            while True:
                is_available = await self.flush_to_primary(client)
                await asyncio.sleep(FLUSH_SECONDS if is_available else RETRY_SECONDS)
                await self._wait_while_idle()

        async def export_to_fallback() -> None:
            while True:
                await self.flush_to_fallback(client)
                await asyncio.sleep(FLUSH_SECONDS)
                await self._wait_while_idle()

        await asyncio.gather(export_to_primary(), export_to_fallback())

    async def flush_to_primary(self, client: httpx.AsyncClient) -> bool:
        """Send the backlog. Return False, and keep the rest, if the back end is unavailable."""
        self._enqueue_batch()
        while self._backlog:
            batch = self._backlog[0]
            self._is_primary_available = await self._send_batch(client, self._url, batch)
            if not self._is_primary_available:
                return False
            if self._backlog and self._backlog[0] is batch:  # unless it was evicted meanwhile
                self._remove_oldest_batch()
        return True

    async def flush_to_fallback(self, client: httpx.AsyncClient) -> None:
        if self._is_primary_available or self._fallback_url == self._url:
            return
        self._enqueue_batch()
        for batch in [batch for batch in self._backlog if not batch.is_counted]:
            if not batch.is_counted and not await self._send_batch(
                client, self._fallback_url, batch
            ):
                return

    async def _wait_while_idle(self) -> None:
        """If every item has reached a back end, wait up to IDLE_WAIT_SECONDS for a new one."""
        if not self._pending_items and all(batch.is_counted for batch in self._backlog):
            self._item_added.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(IDLE_WAIT_SECONDS):
                    await self._item_added.wait()

    async def _send_batch(self, client: httpx.AsyncClient, url: str, batch: _Batch) -> bool:
        """Return False if a retry can succeed. A rejected batch is not retried."""
        try:
            response = await client.post(url, content=batch.body, headers=self._headers)
        except httpx.HTTPError:
            return False
        if response.status_code == 429 or response.is_server_error:
            return False
        self._count_batch(batch, self._sent if response.is_success else self._dropped)
        return True

    def _enqueue_batch(self) -> None:
        if self._pending_items:
            items, self._pending_items = self._pending_items, []
            body = self._encode_items(items)
            self._backlog.append(_Batch(body, len(items)))
            self._backlog_bytes += len(body)
        while self._backlog_bytes > BACKLOG_BYTES:
            self._count_batch(self._remove_oldest_batch(), self._dropped)

    def _remove_oldest_batch(self) -> _Batch:
        batch = self._backlog.popleft()
        self._backlog_bytes -= len(batch.body)
        return batch

    @staticmethod
    def _count_batch(batch: _Batch, counter: Counter) -> None:
        if not batch.is_counted:
            batch.is_counted = True
            counter.inc(batch.item_count)

"""Runs writes and queries in separate threads, so that neither delays the other.

SQLite releases the GIL while it works, and in WAL mode readers do not block the writer.
"""

import asyncio
import logging
import sqlite3
import time
from collections.abc import AsyncIterable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import msgspec

from stand.telemetry.errors import BackendUnavailableError
from stand.telemetry.store.payloads import (
    MAX_BODY_BYTES,
    PayloadError,
    decompress_body,
)
from stand.telemetry.store.segment import Signal, Snapshot, open_snapshot
from stand.telemetry.store.writer import StoreWriter, is_corruption

Result = TypeVar("Result")

MAX_PENDING_BYTES = 3 * MAX_BODY_BYTES  # of all the requests that wait for the writer
BODY_TIMEOUT_SECONDS = 10
QUERY_THREAD_COUNT = 3  # the logs view runs a search, a histogram and counts at once
QUERY_TIMEOUT_SECONDS = 25
RETENTION_CHECK_SECONDS = 10

logger = logging.getLogger(__name__)


class StoreService:
    def __init__(self, writer: StoreWriter) -> None:
        self._writer = writer
        self._write_executor = ThreadPoolExecutor(1, "writer")
        self._query_executor = ThreadPoolExecutor(QUERY_THREAD_COUNT, "query")
        self._pending_bytes = 0

    async def ingest_body(
        self, signal: Signal, chunks: AsyncIterable[bytes], content_type: str, encoding: str
    ) -> None:
        """Return once the body's rows are committed, or raise `PayloadError`."""
        body = bytearray()
        try:
            async with asyncio.timeout(BODY_TIMEOUT_SECONDS):
                async for chunk in chunks:
                    body += chunk
                    self._pending_bytes += len(chunk)
                    if self._pending_bytes > MAX_PENDING_BYTES:
                        raise PayloadError(
                            f"more than {MAX_PENDING_BYTES} bytes are waiting to be written", 429
                        )
            await self._run_write(
                lambda: self._writer.write_batch(
                    signal, decompress_body(bytes(body), encoding), content_type
                )
            )
        except TimeoutError:
            raise PayloadError(f"body must arrive within {BODY_TIMEOUT_SECONDS} s") from None
        except BackendUnavailableError as error:
            raise PayloadError(str(error), 503) from None
        finally:
            self._pending_bytes -= len(body)

    async def run_query(self, query: Callable[[Snapshot], object]) -> bytes:
        """Return the query's result as JSON."""
        deadline = time.monotonic() + QUERY_TIMEOUT_SECONDS

        def run_in_thread() -> bytes:
            with open_snapshot(self._writer.segments, self._writer.cutoff_ns, deadline) as snapshot:
                return msgspec.json.encode(query(snapshot))

        return await self._run_in_executor(self._query_executor, run_in_thread)

    async def enforce_limits_periodically(self) -> None:
        """Writes enforce the limits too; this expires the data of an idle store."""
        while True:
            await asyncio.sleep(RETENTION_CHECK_SECONDS)
            try:
                await self._run_write(self._writer.enforce_limits)
            except BackendUnavailableError as error:
                logger.warning("cannot enforce the retention limits: %s", error)

    def close(self) -> None:
        self._query_executor.shutdown(wait=False, cancel_futures=True)
        self._write_executor.shutdown(cancel_futures=True)
        self._writer.close()

    async def _run_write(self, write: Callable[[], None]) -> None:
        await self._run_in_executor(self._write_executor, write)

    async def _run_in_executor(
        self, executor: ThreadPoolExecutor, work: Callable[[], Result]
    ) -> Result:
        loop = asyncio.get_running_loop()
        try:
            return await loop.run_in_executor(executor, work)
        except (sqlite3.DatabaseError, OSError) as error:
            if getattr(error, "sqlite_errorname", "") == "SQLITE_INTERRUPT":
                raise BackendUnavailableError(
                    f"the query took more than {QUERY_TIMEOUT_SECONDS} s; narrow the time range"
                ) from None
            if isinstance(error, sqlite3.Error) and is_corruption(error):
                await loop.run_in_executor(
                    self._write_executor, self._writer.delete_corrupt_segments
                )
                raise BackendUnavailableError("a corrupt segment was deleted; try again") from None
            raise BackendUnavailableError(f"cannot use the store's files: {error}") from None

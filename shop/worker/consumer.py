"""Consume jobs from the queue with pgqueuer."""

import asyncio
import logging
import math
from datetime import timedelta
from typing import Any

from pgqueuer import AsyncpgDriver, Queries, QueueManager
from pgqueuer.domain.types import QueueEntrypoint
from pgqueuer.models import Job
from pgqueuer.ports.repository import EntrypointExecutionParameter
from pydantic import ValidationError

from servicekit.config.live_knobs import LiveKnobs
from servicekit.polling import wait_until
from servicekit.telemetry.logs import log
from shop.knobs import ShopKnobs
from shop.storage.database import UNTRACKED_SETTINGS, Database, open_connection
from shop.storage.errors import POSTGRES_ERRORS, report_postgres_error
from shop.storage.migrate import is_migrated
from shop.worker.consumer_switch import ConsumerSwitch
from shop.worker.handlers import JobHandlers

MAIL_CONCURRENCY = 8  # separate from `queue_workers`, so that slow mail cannot delay payments
HEARTBEAT_TIMEOUT = timedelta(seconds=4)  # a job with no heartbeat for this long is redelivered
PAY_ENTRYPOINT = QueueEntrypoint("pay")


class _KnobLimitedQueries(Queries):
    """pgqueuer fixes an entrypoint's limit at registration. This applies `queue_workers` live."""

    knobs: LiveKnobs[ShopKnobs]
    switch: ConsumerSwitch

    async def dequeue(
        self,
        batch_size: int,
        entrypoints: dict[QueueEntrypoint, EntrypointExecutionParameter],
        *arguments: Any,
        **options: Any,
    ) -> list[Job]:
        if not self.switch.is_enabled:  # `consume_jobs` notices a stop only at its next poll
            return []
        worker_count = self.knobs.effective.queue_workers
        entrypoints = entrypoints | {PAY_ENTRYPOINT: EntrypointExecutionParameter(worker_count)}
        if not worker_count:  # to pgqueuer a limit of 0 means no limit
            del entrypoints[PAY_ENTRYPOINT]
        try:
            return await super().dequeue(batch_size, entrypoints, *arguments, **options)
        except ValidationError as error:
            # pgqueuer only polls again. The whole batch stays picked until it is redelivered.
            log.error("cannot decode a batch of jobs", error=str(error))
            raise


async def consume_jobs(
    database_url: str,
    database: Database,
    knobs: LiveKnobs[ShopKnobs],
    handlers: JobHandlers,
    switch: ConsumerSwitch,
) -> None:
    """Run until it fails, loses its connection or is stopped. Interrupted jobs are redelivered."""
    logging.getLogger("pgqueuer").setLevel(logging.CRITICAL)  # each job already has a log line
    if not switch.is_enabled or not await is_migrated(database):
        return
    driver_connection = await open_connection(database_url, UNTRACKED_SETTINGS)
    queries = _KnobLimitedQueries(AsyncpgDriver(driver_connection))
    queries.knobs, queries.switch = knobs, switch
    manager = QueueManager(queries)
    # Without on_failure="hold", pgqueuer deletes a failed job.
    manager.entrypoint("pay", on_failure="hold")(handlers.handle_payment)
    manager.entrypoint("mail", on_failure="hold", concurrency_limit=MAIL_CONCURRENCY)(
        handlers.handle_mail
    )
    task = asyncio.create_task(
        manager.run(
            dequeue_timeout=timedelta(seconds=1),
            heartbeat_timeout=HEARTBEAT_TIMEOUT,
            max_concurrent_tasks=0,  # no limit besides those of the entrypoints
        )
    )
    task.add_done_callback(_report_failure)
    try:
        # Not `await task`: after a lost connection it first waits for its slowest job.
        await wait_until(
            lambda: task.done() or driver_connection.is_closed() or not switch.is_enabled,
            timeout=math.inf,
            interval=0.2,
        )
    finally:
        # Close the connection first, or pgqueuer would record interrupted jobs as cancelled.
        driver_connection.terminate()
        task.cancel()


def _report_failure(task: asyncio.Task[None]) -> None:
    if task.cancelled():
        return
    error = task.exception()
    if isinstance(error, POSTGRES_ERRORS):
        report_postgres_error(error)
    else:
        log.error("the queue's consumer stopped", error=repr(error))

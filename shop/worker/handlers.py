"""What each kind of job does, and when it is retried."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta
from itertools import islice
from typing import Literal

from pgqueuer.errors import RetryRequested
from pgqueuer.models import Job
from prometheus_client import Counter, Histogram

from servicekit.config.live_knobs import LiveKnobs
from servicekit.telemetry.metrics import LATENCY_BUCKETS, init_counter
from servicekit.telemetry.request_context import bind_log_fields, record_event
from shop.checkout.mail import Mailer
from shop.checkout.settlement import Settlement
from shop.domain.charges import ChargeRequest, build_charge
from shop.domain.errors import StorageError
from shop.knobs import ShopKnobs
from shop.patterns.backoff import generate_backoff_delays
from shop.patterns.breaker import CircuitOpenError
from shop.patterns.deadline import NoDeadline
from shop.patterns.outbound_limit import PaymentThrottledError
from shop.patterns.sharding import get_shard
from shop.payments.errors import PaymentDeclinedError, PaymentError
from shop.payments.pipeline import PaymentPipeline
from shop.storage.database import Database
from shop.storage.jobs import JOB_KINDS, parse_order_id
from shop.storage.orders import find_order
from shop.telemetry.jobs import trace_job

# The first and the maximum delay between attempts, in seconds. No buyer is waiting for a mail.
BACKOFF_SECONDS = {"pay": (0.25, 4), "mail": (1, 30)}

ATTEMPTS = init_counter(
    Counter("shop_jobs_total", "Job attempts, by result.", ["kind", "result"]),
    JOB_KINDS,
    ["done", "retried", "dead"],
)
WAIT_DURATION = Histogram(
    "shop_job_wait_seconds",
    "From a job's due time to its start.",
    ["kind"],
    buckets=LATENCY_BUCKETS,
)


class JobHandlers:
    def __init__(
        self,
        knobs: LiveKnobs[ShopKnobs],
        database: Database,
        payments: PaymentPipeline,
        settlement: Settlement,
        mailer: Mailer,
    ) -> None:
        self._knobs = knobs
        self._database = database
        self._payments = payments
        self._settlement = settlement
        self._mailer = mailer

    async def handle_payment(self, job: Job) -> None:
        await self._run_attempt(job, self._pay_order, self._knobs.effective.queue_max_attempts)

    async def handle_mail(self, job: Job) -> None:
        max_attempts = self._knobs.effective.mail_max_attempts
        await self._run_attempt(job, self._mailer.send_confirmation, max_attempts)

    async def _pay_order(self, order_id: int) -> None:
        async with self._database.acquire_connection() as connection:
            order = await find_order(connection, order_id)
        if order is None or order.status != "pending":
            bind_log_fields(skipped="already settled")
            return
        shard = get_shard(order.user_id, self._knobs.request_snapshot.shards)
        try:
            # A job can be delivered twice, so its charge always has an idempotency key.
            await self._charge_when_permitted(build_charge(order, shard, is_idempotent=True))
        except PaymentDeclinedError:
            await self._settlement.mark_failed(order)
        else:
            await self._settlement.mark_paid(order)

    async def _charge_when_permitted(self, charge: ChargeRequest) -> None:
        while True:
            try:
                return await self._payments.charge_once(charge, NoDeadline())
            except (CircuitOpenError, PaymentThrottledError) as rejection:
                # Nothing was sent, so this does not count as an attempt of the job.
                await asyncio.sleep(min(1, rejection.retry_after or 1))
                self._knobs.take_snapshot()

    async def _run_attempt(
        self, job: Job, process_order: Callable[[int], Awaitable[None]], max_attempts: int
    ) -> None:
        """RetryRequested requeues the job, and any other exception makes it a dead letter."""
        self._knobs.take_snapshot()
        order_id = parse_order_id(job.payload)
        with trace_job(f"job {job.entrypoint}", order_id, job.headers):
            wait_seconds = (job.updated - job.execute_after).total_seconds()
            WAIT_DURATION.labels(job.entrypoint).observe(wait_seconds)
            bind_log_fields(waited_ms=round(wait_seconds * 1000, 2))
            try:
                if order_id is None:
                    raise ValueError(f"payload must be an order id, got {job.payload!r:.80}")
                await process_order(order_id)
            except Exception as error:
                if not _should_retry(error, has_attempts_left=job.attempts + 1 < max_attempts):
                    _record_attempt(job, "dead")
                    raise
                _record_attempt(job, "retried")
                raise RetryRequested(_get_retry_delay(job), str(error)) from None
            _record_attempt(job, "done")


def _should_retry(error: Exception, has_attempts_left: bool) -> bool:
    if isinstance(error, StorageError):
        return True  # an outage of the shop's own storage must not make a job a dead letter
    return isinstance(error, PaymentError) and error.is_transient and has_attempts_left


def _get_retry_delay(job: Job) -> timedelta:
    delays = generate_backoff_delays(*BACKOFF_SECONDS[job.entrypoint], "equal")
    return timedelta(seconds=next(islice(delays, job.attempts, None)))


def _record_attempt(job: Job, result: Literal["done", "retried", "dead"]) -> None:
    ATTEMPTS.labels(job.entrypoint, result).inc()
    record_event("job ended", job=result, job_attempt=job.attempts + 1)

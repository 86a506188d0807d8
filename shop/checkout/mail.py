"""Side effects outside the request path.

Problem: a buyer whose order is already paid waits for the mail provider.

Rule: enqueue the mail in the transaction that marks the order paid, so that there is one mail for
each paid order and no other. The worker sends it, with its own concurrency limit and retries.

Signals: inline, order latency follows `mail_delay_ms`; queued, `shop_queue_depth{kind="mail"}`
does. `shop_mail_total`; `shop_mail_duration_seconds`; log field `mail`.
"""

from contextlib import suppress

from prometheus_client import Counter, Histogram

from servicekit.config.live_knobs import LiveKnobs
from servicekit.errors import ServiceError
from servicekit.telemetry.metrics import LATENCY_BUCKETS, init_counter
from servicekit.telemetry.request_context import record_event
from shop.knobs import ShopKnobs
from shop.payments.client import PaymentClient
from shop.storage.connection import Connection
from shop.storage.jobs import enqueue_job

TIMEOUT_SECONDS = 10

ATTEMPTS = init_counter(
    Counter("shop_mail_total", "Attempts to send a mail.", ["result"]), ["sent", "failed"]
)
ATTEMPT_DURATION = Histogram(
    "shop_mail_duration_seconds", "Duration of each mail attempt.", buckets=LATENCY_BUCKETS
)


class Mailer:
    def __init__(self, knobs: LiveKnobs[ShopKnobs], client: PaymentClient) -> None:
        self._knobs = knobs
        self._client = client

    async def enqueue_if_queued(self, connection: Connection, order_id: int) -> None:
        """Call inside the transaction that marks the order paid."""
        if self._knobs.request_snapshot.mail_mode == "queue":
            await enqueue_job(connection, "mail", order_id)
            record_event("mail", mail="queued")

    async def send_if_inline(self, order_id: int) -> None:
        """Call after that transaction. A failure is ignored, because the order is already paid."""
        if self._knobs.request_snapshot.mail_mode == "inline":
            with suppress(ServiceError):
                await self.send_confirmation(order_id)

    async def send_confirmation(self, order_id: int) -> None:
        result = "failed"
        try:
            with ATTEMPT_DURATION.time():
                await self._client.send_mail(order_id, TIMEOUT_SECONDS)
            result = "sent"
        finally:
            ATTEMPTS.labels(result).inc()
            record_event("mail", mail=result)

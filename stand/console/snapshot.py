"""One second of the stand's metrics, as the map and the overview's charts show them."""

import time
from dataclasses import dataclass
from typing import Self

from stand.console.poller import Health, ServicePoller

REQUESTS, LATENCY = "http_requests_total", "http_request_duration_seconds"
ATTEMPTS, ATTEMPT_LATENCY = "shop_payment_requests_total", "shop_payment_duration_seconds"
MAILS, MAIL_LATENCY = "shop_mail_total", "shop_mail_duration_seconds"
CALLS_IN_FLIGHT = "shop_outbound_calls_in_progress"
ORDER_LABELS = {"method": "POST", "route": "/api/orders"}
CATALOGUE_LABELS = {"route": "/api/products|/api/products/{id}|/api/categories"}
FAILURE_STATUSES = "5xx|429"


@dataclass(frozen=True)
class MetricsSnapshot:
    """Rates are per second. Percentiles and ages are in seconds."""

    time: float
    shop_health: Health
    payment_health: Health
    worker_health: Health
    has_rates: bool  # False until the shop has been scraped twice

    request_rate: float
    failure_rate: float
    order_failure_rate: float
    catalogue_failure_rate: float
    requests_in_flight: float
    catalogue_p95: float | None
    order_p95: float | None

    order_rate: float
    paid_order_rate: float
    attempt_rate: float
    attempt_failure_rate: float
    worker_attempt_rate: float
    payment_p95: float | None
    payments_in_flight: float
    worker_payments_in_flight: float
    payment_queue_depth: float
    breaker_states: list[int]  # by shard: 0 closed, 1 open, 2 half open

    mail_rate: float
    mail_failure_rate: float
    worker_mail_rate: float
    mail_p95: float | None
    mails_in_flight: float
    worker_mails_in_flight: float
    queued_mail_count: float

    pool_acquire_rate: float
    pool_busy_count: float
    pool_waiting_count: float
    cache_hit_rate: float
    cache_miss_rate: float
    enqueue_rate: float
    queue_depth: float
    queue_age: float
    dead_letter_count: float
    money_without_order: float

    @property
    def success_rate(self) -> float:
        return self.request_rate - self.failure_rate

    @property
    def other_failure_rate(self) -> float:
        return max(0, self.failure_rate - self.order_failure_rate - self.catalogue_failure_rate)

    @property
    def failure_ratio(self) -> float:
        return self.failure_rate / self.request_rate if self.request_rate else 0

    @property
    def max_p95(self) -> float:
        return max(self.catalogue_p95 or 0, self.order_p95 or 0)

    @classmethod
    def from_pollers(
        cls, shop: ServicePoller, payment: ServicePoller, worker: ServicePoller
    ) -> Self:
        def get_total_rate(name: str, **labels: str) -> float:
            return shop.get_rate(name, **labels) + worker.get_rate(name, **labels)

        def get_total_gauge(name: str, **labels: str) -> float:
            return shop.get_gauge(name, **labels) + worker.get_gauge(name, **labels)

        shards = range(1, int(shop.get_gauge("knob_value", key="shards")) + 1)
        return cls(
            time=time.time(),
            shop_health=shop.health,
            payment_health=payment.health,
            worker_health=worker.health,
            has_rates=shop.has_rates,
            request_rate=shop.get_rate(REQUESTS),
            failure_rate=shop.get_rate(REQUESTS, status=FAILURE_STATUSES),
            order_failure_rate=shop.get_rate(REQUESTS, status=FAILURE_STATUSES, **ORDER_LABELS),
            catalogue_failure_rate=shop.get_rate(
                REQUESTS, status=FAILURE_STATUSES, **CATALOGUE_LABELS
            ),
            requests_in_flight=shop.get_gauge("http_requests_in_progress"),
            catalogue_p95=shop.get_p95(LATENCY, **CATALOGUE_LABELS),
            order_p95=shop.get_p95(LATENCY, **ORDER_LABELS),
            order_rate=shop.get_rate(REQUESTS, **ORDER_LABELS),
            paid_order_rate=get_total_rate("shop_orders_created_total"),
            attempt_rate=get_total_rate(ATTEMPTS),
            attempt_failure_rate=get_total_rate(ATTEMPTS, result="error|timeout"),
            worker_attempt_rate=worker.get_rate(ATTEMPTS),
            payment_p95=shop.get_p95(ATTEMPT_LATENCY) or worker.get_p95(ATTEMPT_LATENCY),
            payments_in_flight=get_total_gauge(CALLS_IN_FLIGHT, call="pay"),
            worker_payments_in_flight=worker.get_gauge(CALLS_IN_FLIGHT, call="pay"),
            payment_queue_depth=payment.get_gauge("payment_queue_depth"),
            breaker_states=[
                int(shop.get_gauge("shop_breaker_state", shard=str(shard))) for shard in shards
            ],
            mail_rate=get_total_rate(MAILS),
            mail_failure_rate=get_total_rate(MAILS, result="failed"),
            worker_mail_rate=worker.get_rate(MAILS),
            mail_p95=shop.get_p95(MAIL_LATENCY) or worker.get_p95(MAIL_LATENCY),
            mails_in_flight=get_total_gauge(CALLS_IN_FLIGHT, call="mail"),
            worker_mails_in_flight=worker.get_gauge(CALLS_IN_FLIGHT, call="mail"),
            queued_mail_count=worker.get_gauge("shop_queue_depth", kind="mail"),
            pool_acquire_rate=shop.get_rate("shop_db_connection_wait_seconds_count"),
            pool_busy_count=shop.get_gauge("shop_db_pool_size")
            - shop.get_gauge("shop_db_pool_available"),
            pool_waiting_count=shop.get_gauge("shop_db_pool_waiting"),
            cache_hit_rate=shop.get_rate("shop_cache_requests_total", result="hit"),
            cache_miss_rate=shop.get_rate("shop_cache_requests_total", result="miss"),
            enqueue_rate=shop.get_rate("shop_orders_pending_total", mode="queue"),
            queue_depth=worker.get_gauge("shop_queue_depth"),
            queue_age=worker.get_gauge("shop_queue_oldest_age_seconds", kind="pay"),
            dead_letter_count=worker.get_gauge("shop_queue_dead_letters"),
            money_without_order=worker.get_gauge("shop_money_without_order"),
        )

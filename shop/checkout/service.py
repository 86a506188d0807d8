"""The entry point of checkout: selects the mode, and applies the patterns common to all modes."""

from collections.abc import Callable

from prometheus_client import Counter

from servicekit.config.live_knobs import LiveKnobs
from servicekit.telemetry.metrics import init_counter
from servicekit.telemetry.request_context import record_event
from shop.checkout import in_transaction, queue, two_phase
from shop.checkout.context import CheckoutDependencies, CheckoutRequest
from shop.checkout.idempotency import OrderIdempotency
from shop.domain.orders import Order
from shop.knobs import ShopKnobs
from shop.patterns.deadline import Deadline, NoDeadline
from shop.patterns.graceful_shutdown import GracefulShutdown
from shop.telemetry.deadline import InstrumentedDeadline
from shop.telemetry.sharding import init_shard_metrics, track_shard

CHECKOUT_MODES = {
    "in_transaction": in_transaction.place_order,
    "two_phase": two_phase.place_order,
    "queue": queue.place_order,
}

PENDING_ORDERS = init_counter(
    Counter("shop_orders_pending_total", "Orders accepted as pending, with 202.", ["mode"]),
    ["two_phase", "queue"],
)


class CheckoutService:
    def __init__(
        self,
        knobs: LiveKnobs[ShopKnobs],
        dependencies: CheckoutDependencies,
        idempotency: OrderIdempotency,
        shutdown: GracefulShutdown,
        create_deadline: Callable[[float], Deadline],
    ) -> None:
        self._knobs = knobs
        self._dependencies = dependencies
        self._idempotency = idempotency
        self._shutdown = shutdown
        self._create_deadline = create_deadline
        knobs.add_listener(lambda values: init_shard_metrics(values.shards))

    async def place_order(self, user_id: int, idempotency_key: str | None) -> Order:
        knobs = self._knobs.request_snapshot
        key = idempotency_key if knobs.idempotency_enabled else None
        request = CheckoutRequest(user_id, key, self._start_deadline(knobs.order_deadline), knobs)
        with self._shutdown.track_request(), track_shard(request.payment_shard, knobs.shards):
            if key:
                return await self._idempotency.execute_once(
                    user_id, key, lambda: self._run_checkout(request)
                )
            return await self._run_checkout(request)

    def _start_deadline(self, seconds: float) -> Deadline:
        return InstrumentedDeadline(self._create_deadline(seconds)) if seconds else NoDeadline()

    async def _run_checkout(self, request: CheckoutRequest) -> Order:
        mode = request.knobs.checkout_mode
        order = await CHECKOUT_MODES[mode](self._dependencies, request)
        if order.status == "pending":
            PENDING_ORDERS.labels(mode).inc()
            record_event("left pending", checkout_mode=mode)
        return order

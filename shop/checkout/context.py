"""What the three checkout modes share: their inputs, and the step that creates the order."""

from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import dataclass

from servicekit.telemetry.request_context import bind_log_fields
from shop.checkout.idempotency import record_idempotency_key
from shop.checkout.mail import Mailer
from shop.checkout.settlement import Settlement
from shop.domain.buyers import get_buyer_class
from shop.domain.orders import Order, OrderStatus
from shop.knobs import ShopKnobs
from shop.patterns.backpressure import Backpressure
from shop.patterns.bulkhead import Bulkhead
from shop.patterns.deadline import Deadline
from shop.patterns.sharding import get_shard
from shop.payments.pipeline import PaymentPipeline
from shop.storage.cart_reservations import CartReservations
from shop.storage.connection import Connection
from shop.storage.database import Database
from shop.storage.orders import begin_order_transaction, insert_order


@dataclass(frozen=True)
class CheckoutRequest:
    """One buyer's request to order their cart."""

    user_id: int
    idempotency_key: str | None
    deadline: Deadline
    knobs: ShopKnobs

    @property
    def payment_shard(self) -> int:
        return get_shard(self.user_id, self.knobs.shards)


@dataclass(frozen=True)
class CheckoutDependencies:
    database: Database
    reservations: CartReservations
    bulkhead: Bulkhead
    backpressure: Backpressure
    payments: PaymentPipeline
    settlement: Settlement
    mailer: Mailer


@asynccontextmanager
async def create_order(
    dependencies: CheckoutDependencies, request: CheckoutRequest, status: OrderStatus
) -> AsyncIterator[tuple[Connection, Order]]:
    """Turn the cart into an order. The block runs inside its transaction, before the commit.

    If the block raises, the transaction rolls back and the items return to the cart.
    """
    with _acquire_bulkhead_slot(dependencies.bulkhead, request):
        async with (
            dependencies.reservations.reserve_cart(request.user_id) as reservation,
            AsyncExitStack() as transaction_stack,
        ):
            # The deadline cancels only this part. The payment pipeline checks the deadline
            # itself, and a cancelled COMMIT would have an unknown result.
            async with request.deadline.cancel_on_expiry():
                connection = await transaction_stack.enter_async_context(
                    begin_order_transaction(dependencies.database)
                )
                order = await insert_order(connection, reservation, status)
                if request.idempotency_key:
                    await record_idempotency_key(
                        connection, order, request.idempotency_key, request.knobs.idempotency_ttl
                    )
            bind_log_fields(order_id=order.id)
            yield connection, order


def _acquire_bulkhead_slot(
    bulkhead: Bulkhead, request: CheckoutRequest
) -> AbstractContextManager[object]:
    if not request.knobs.bulkhead_orders:
        return nullcontext()
    return bulkhead.acquire_slot(
        total_slots=request.knobs.bulkhead_orders,
        vip_slots=request.knobs.bulkhead_vip,
        is_vip=get_buyer_class(request.user_id) == "vip",
    )

"""The default checkout mode: one transaction around everything, including the payment."""

from shop.checkout.context import CheckoutDependencies, CheckoutRequest, create_order
from shop.domain.charges import build_charge
from shop.domain.orders import Order


async def place_order(dependencies: CheckoutDependencies, request: CheckoutRequest) -> Order:
    shard = request.payment_shard
    dependencies.payments.check_breaker(shard)
    async with create_order(dependencies, request, "paid") as (connection, order):
        # DELIBERATE-FLAW 1: the network call holds a pool connection and the products' row locks.
        # Cure: checkout_mode=two_phase or queue.
        charge = build_charge(order, shard, is_idempotent=request.knobs.idempotency_enabled)
        payment = await dependencies.payments.charge_with_retries(charge, request.deadline)
        if payment.error:
            raise payment.error
        await dependencies.mailer.enqueue_if_queued(connection, order.id)
    await dependencies.settlement.on_order_paid(order)
    return order

"""Two-phase checkout: commit the order as pending, pay with no connection held, then settle it.

The cost is a third outcome. After a timeout the buyer may or may not have been charged, so the
order stays pending, and reconciliation asks the provider later.
"""

from shop.checkout.context import CheckoutDependencies, CheckoutRequest, create_order
from shop.domain.charges import build_charge
from shop.domain.errors import DatabaseError
from shop.domain.orders import Order
from shop.storage.orders import add_unsettled


async def place_order(dependencies: CheckoutDependencies, request: CheckoutRequest) -> Order:
    knobs, shard, settlement = request.knobs, request.payment_shard, dependencies.settlement
    dependencies.payments.check_breaker(shard)
    async with create_order(dependencies, request, "pending") as (connection, order):
        await add_unsettled(connection, order.id, knobs.reconcile_after)

    charge = build_charge(order, shard, is_idempotent=knobs.idempotency_enabled)
    payment = await dependencies.payments.charge_with_retries(charge, request.deadline)

    try:
        if not payment.error:
            return await settlement.mark_paid(order)
        if payment.is_in_doubt:
            await settlement.schedule_reconciliation(order)
            return order
        order = await settlement.mark_failed(order)
    except DatabaseError:
        return order  # the outcome could not be stored, so the order is still pending
    if order.status == "failed":
        raise payment.error
    return order

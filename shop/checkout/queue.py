"""Queued checkout: commit the order as pending together with a job, and respond. The worker pays.

One transaction writes both, so there is no order without its job and no job without its order.
"""

from shop.checkout.context import CheckoutDependencies, CheckoutRequest, create_order
from shop.domain.orders import Order
from shop.storage.jobs import enqueue_job
from shop.storage.orders import add_unsettled


async def place_order(dependencies: CheckoutDependencies, request: CheckoutRequest) -> Order:
    knobs, backpressure = request.knobs, dependencies.backpressure
    async with (
        backpressure.reserve_capacity(knobs.queue_max, knobs.queue_overflow, request.deadline),
        create_order(dependencies, request, "pending") as (connection, order),
    ):
        await add_unsettled(connection, order.id, reconcile_after_seconds=None)
        await enqueue_job(connection, "pay", order.id)
    return order

"""Clear the signals of earlier experiments, so that those in an incident are its own."""

from servicekit.polling import wait_until
from stand.client import StandClient
from stand.engine.idle import wait_for_zero_gauges
from stand.errors import StandError
from stand.i18n import N_, _

SETTLE_TIMEOUT_SECONDS = 120
GAUGE_TIMEOUT_SECONDS = 5
ALERT_TIMEOUT_SECONDS = 20
PROMETHEUS_TIMEOUT_SECONDS = 3
# By the keys of the response of /admin/lab/settle.
SETTLED_LABELS = {
    "paid": N_("pending orders marked paid"),
    "failed": N_("pending orders marked failed"),
    "refunded": N_("surplus charges refunded"),
    "dead_letters": N_("dead letters dropped"),
    "unresolved": N_("left unresolved because payment failed"),
}
SETTLED_GAUGES = [
    ("worker", "shop_money_without_order"),
    ("worker", "shop_orders_unsettled"),
    ("worker", "shop_queue_dead_letters"),
]
# These read a gauge, so they resolve at the next evaluation after their cause is gone.
GAUGE_ALERTS = {
    "MoneyWithoutOrder",
    "OrdersStuckPending",
    "DeadLetters",
    "QueueTooOld",
    "BreakerOpen",
    "ShopDbPoolExhausted",
    "PostgresConnectionsHigh",
    "PostgresLongTransaction",
    "PostgresSequenceNearLimit",
    "PostgresReadOnly",
}


async def settle_earlier_work(client: StandClient) -> list[str]:
    """Settle pending orders, surplus charges and dead letters. Returns a sentence, or none."""
    counts = await client.request_json(
        "shop", "POST", "/admin/lab/settle", {"after_order": 0}, timeout=SETTLE_TIMEOUT_SECONDS
    )
    parts = [f"{_(label)}: {counts[key]}" for key, label in SETTLED_LABELS.items() if counts[key]]
    if not parts:
        return []
    await wait_for_zero_gauges(client, SETTLED_GAUGES, GAUGE_TIMEOUT_SECONDS)
    return [_("Settled the work left by earlier experiments ({parts}).", parts="; ".join(parts))]


async def wait_for_earlier_alerts(client: StandClient) -> list[str]:
    """Wait for GAUGE_ALERTS to resolve. Returns a sentence that names the others, or none."""

    async def are_gauge_alerts_resolved() -> bool:
        return GAUGE_ALERTS.isdisjoint(await _list_active_alerts(client))

    await wait_until(are_gauge_alerts_resolved, timeout=ALERT_TIMEOUT_SECONDS, interval=0.5)
    if names := ", ".join(await _list_active_alerts(client)):
        return [
            _(
                "These alerts were already pending or firing before the incident: {names}.",
                names=names,
            )
        ]
    return []


async def _list_active_alerts(client: StandClient) -> list[str]:
    try:
        response = await client.request_json(
            "prometheus", "GET", "/api/v1/alerts", timeout=PROMETHEUS_TIMEOUT_SECONDS
        )
    except StandError:
        return []  # Prometheus is optional.
    return sorted({alert["labels"]["alertname"] for alert in response["data"]["alerts"]})

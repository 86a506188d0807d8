"""Stop or wait for earlier work, such as a zombie payment, that an experiment would measure."""

from collections.abc import Collection

from servicekit.polling import wait_until
from stand.client import StandClient
from stand.errors import StandError
from stand.i18n import _
from stand.metrics import Sampler

DRAIN_TIMEOUT_SECONDS = 10
CONSOLE_TIMEOUT_SECONDS = 10
IN_PROGRESS_GAUGES = {
    "shop": "http_requests_in_progress",
    "payment": "payment_in_progress",
    "worker": "shop_queue_depth",
}


async def stop_console_traffic(client: StandClient) -> list[str]:
    """Returns a sentence for the user if there was traffic to stop."""
    try:
        response = await client.request_json(
            "console", "POST", "/admin/load/stop", timeout=CONSOLE_TIMEOUT_SECONDS
        )
    except StandError:
        return []  # The console is optional, and traffic that continues is detected later.
    return [_("Stopped the console's traffic.")] if response["stopped"] else []


async def cancel_abandoned_requests(client: StandClient) -> None:
    """Free the connections held by reads whose clients have disconnected."""
    await client.request_json("shop", "POST", "/admin/lab/cancel-abandoned")


async def wait_until_idle(client: StandClient) -> list[str]:
    """Returns the services that are still busy after DRAIN_TIMEOUT_SECONDS."""
    return await wait_for_zero_gauges(client, IN_PROGRESS_GAUGES.items(), DRAIN_TIMEOUT_SECONDS)


async def wait_for_zero_gauges(
    client: StandClient, gauges: Collection[tuple[str, str]], timeout: float
) -> list[str]:
    """`gauges` are (service, metric name). Returns the services that timed out."""
    sampler = Sampler(client, [service for service, _ in gauges], keep=1)

    def list_nonzero_services() -> list[str]:
        return [
            service
            for service, gauge in gauges
            if sampler.up[service]
            and any(value for _, value in sampler.history.get_gauge(gauge, {}))
        ]

    async def are_all_zero() -> bool:
        await sampler.scrape_all()
        return not list_nonzero_services()

    await wait_until(are_all_zero, timeout=timeout, interval=0.25)
    return list_nonzero_services()

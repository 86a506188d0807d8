"""counters.sh: the increase of the order and payment counters since the previous call."""

import json

from stand.client import REQUEST_TIMEOUT_SECONDS, StandClient
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _
from stand.metrics import Scrape, parse_scrape

COUNTERS = ("shop_payment_requests_total", "shop_orders_created_total", "payment_requests_total")
START_TIME = "process_start_time_seconds"


def read_counter_increases(stand_directory: Folder) -> dict[str, float]:
    """Return the increase of each series that changed, and save the values for the next call."""
    client, state_file = StandClient.of(stand_directory), stand_directory.path / ".counters.json"
    try:
        previous_scrapes = json.loads(state_file.read_bytes()) if state_file.exists() else {}
    except ValueError:
        raise StandError(
            _("{state_file} is not valid JSON: delete it", state_file=state_file)
        ) from None
    scrapes = {service: _scrape_counters(client, service) for service in ("payment", "shop")}
    increases = {}
    for service, scrape in scrapes.items():
        previous = previous_scrapes.get(service, {})
        if scrape.get(START_TIME) != previous.get(START_TIME):
            previous = {}  # a restarted service counts from zero
        for series, value in sorted(scrape.items()):
            if series != START_TIME and (increase := value - previous.get(series, 0)):
                increases[series] = increase
    state_file.parent.mkdir(parents=True, exist_ok=True)
    state_file.write_text(json.dumps(scrapes))
    return increases


def _scrape_counters(client: StandClient, service: str) -> Scrape:
    response = client.send_request(service, "GET", "/metrics", timeout=REQUEST_TIMEOUT_SECONDS)
    return {
        line.series: line.value
        for line in parse_scrape(service, response.text)
        if line.series.startswith((*COUNTERS, START_TIME))
    }

"""Stop and start the worker's job consumer. Its process keeps running, so this needs no host."""

from contextlib import suppress

from stand.client import StandClient, UnreachableError

CONSUMER_PATH = "/admin/consumer"


async def stop_consumer(client: StandClient) -> None:
    await client.request_json("worker", "PUT", CONSUMER_PATH, {"enabled": False})


async def start_consumer(client: StandClient) -> None:
    with suppress(UnreachableError):  # a worker that is down consumes when it starts
        await client.request_json("worker", "PUT", CONSUMER_PATH, {"enabled": True})

"""The waiting room on a real Redis, with a fake clock."""

from unittest.mock import Mock

from shop.patterns.waiting_room import TICKET_TTL_SECONDS, WaitingRoom, WaitingRoomError
from shop.storage.ticket_queue import RedisTicketQueue

RATE = 4


def create_room(redis, clock):
    return WaitingRoom(RedisTicketQueue(redis, clock), Mock())


async def get_position(room, client_key):
    try:
        await room.admit_client(client_key, RATE)
    except WaitingRoomError as error:
        return error.body["position"]
    return 0


async def test_clients_are_admitted_in_arrival_order_at_the_rate(redis, clock, random):
    rooms, started_at = [create_room(redis, clock) for _ in range(2)], clock.now
    clients, previous_positions = [], {}
    for _ in range(10):
        for _ in range(random.randint(3, 5)):
            clients.append(f"buyer:{len(clients)}")
            previous_positions[clients[-1]] = await get_position(random.choice(rooms), clients[-1])
        clock.now += 0.5
        # The result depends neither on the order of the requests nor on the worker.
        positions = {
            client: await get_position(random.choice(rooms), client)
            for client in random.sample(clients, len(clients))
        }
        admitted_count = min(len(clients), RATE + int(RATE * (clock.now - started_at)))
        expected = [0] * admitted_count + list(range(1, len(clients) - admitted_count + 1))
        assert [positions[client] for client in clients] == expected
        assert all(positions[client] <= previous_positions[client] for client in clients)
        previous_positions = positions


async def test_an_idle_hour_accumulates_only_one_second_of_admissions(redis, clock):
    room = create_room(redis, clock)
    await get_position(room, "first")
    clock.now += 3600
    assert [await get_position(room, str(index)) for index in range(6)] == [0, 0, 0, 0, 1, 2]
    for key in await redis.execute_command("KEYS", "waiting:*"):
        assert 0 < await redis.execute_command("TTL", key) <= TICKET_TTL_SECONDS

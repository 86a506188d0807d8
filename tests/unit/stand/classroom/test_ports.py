import socket

import pytest

from stand.classroom.model import Classroom
from stand.classroom.ports import PortAllocator, create_allocator, is_port_free
from stand.errors import StandError
from stand.folder import Folder
from tests.support.ports import reserve_ports

PORT_RANGE = range(20000, 20200)


def test_free_ports_are_kept_and_taken_ones_are_replaced_without_a_collision(random):
    ports = [0] * 40
    other_reserved = set(random.sample(PORT_RANGE, 30))
    for _round in range(50):
        taken = set(random.sample(PORT_RANGE, random.randrange(80)))
        allocator = PortAllocator(
            PORT_RANGE,
            {*ports, *other_reserved},
            str(random.random()),
            lambda port, taken=taken: port not in taken,
        )
        previous_ports, ports = ports, [allocator.allocate_port(port) for port in ports]
        assert len(set(ports)) == len(ports)
        assert set(ports) <= set(PORT_RANGE) - taken - other_reserved
        for previous, port in zip(previous_ports, ports, strict=True):
            assert (port == previous) == (previous != 0 and previous not in taken)


def test_an_exhausted_range_names_the_option():
    allocator = PortAllocator(range(20000, 20002), [], "seed", lambda port: True)
    assert {allocator.allocate_port(), allocator.allocate_port()} == {20000, 20001}
    with pytest.raises(StandError, match=r"from 20000 to 20001.*--ports"):
        allocator.allocate_port()


def test_a_port_outside_a_changed_range_is_replaced():
    assert PortAllocator(PORT_RANGE, [], "", lambda port: True).allocate_port(25000) in PORT_RANGE


def test_ports_of_a_listener_a_stopped_team_and_the_instructor_are_avoided(tmp_path):
    with reserve_ports() as ports, socket.create_server(("127.0.0.1", ports[0])):
        assert not is_port_free(ports[0])
        classroom = Classroom(port_range=(ports[0], ports[3]))
        classroom.add_teams(1)
        classroom.teams[0].ports = {"shop": ports[1]}
        allocator = create_allocator(classroom, Folder(tmp_path, {"SHOP_PORT": str(ports[2])}))
        assert allocator.allocate_port() == ports[3]
        with pytest.raises(StandError):
            allocator.allocate_port()

"""Real local stands for tests, each on its own ports and data."""

from tests.support.ports import reserve_ports
from tests.support.stand import ROOT, Buyer, Stand, create_stand, run_stand
from tests.support.waiting import wait_until

__all__ = ["ROOT", "Buyer", "Stand", "create_stand", "reserve_ports", "run_stand", "wait_until"]

from contextlib import contextmanager


class BulkheadFullError(Exception):
    pass


class Bulkhead:
    def __init__(self, *, shared_slots, vip_slots):
        self.free = {"shared": shared_slots, "vip": vip_slots}

    @contextmanager
    def acquire_slot(self, *, is_vip):
        compartment = "vip" if is_vip and self.free["vip"] > 0 else "shared"
        if self.free[compartment] <= 0:
            raise BulkheadFullError
        self.free[compartment] -= 1
        try:
            yield
        finally:
            self.free[compartment] += 1

class BulkheadFullError(RuntimeError):
    pass


class Slot:
    def __init__(self, is_reserved):
        self.is_reserved, self.is_taken = is_reserved, False

    def __enter__(self):
        self.is_taken = True

    def __exit__(self, *_details):
        self.is_taken = False


class Bulkhead:
    def __init__(self, *, shared_slots, vip_slots):
        self.slots = [Slot(index < vip_slots) for index in range(vip_slots + shared_slots)]

    def acquire_slot(self, *, is_vip):
        for slot in self.slots:
            if not slot.is_taken and (is_vip or not slot.is_reserved):
                return slot
        raise BulkheadFullError("no free slot")

from stand.load.stream import get_shard as shard_in_load
from tests.support import wait_until


def test_a_buyer_keeps_one_shard_and_only_its_buyers_fail(stand):
    stand.set_knobs(shards=4, down_shard=2, delay_ms=0)
    users = [1, 2, 3, 4, 5, 6, 2, 1]
    statuses = [stand.log_in_buyer(user).place_order().status_code for user in users]
    assert statuses == [502 if shard_in_load(user, 4) == 2 else 201 for user in users]
    assert stand.get_counter_increase("shop_shard_orders_total", shard=2, result="error") == 3
    assert stand.get_counter_increase("shop_shard_orders_total", result="error") == 3
    wait_until(lambda: [line["shard"] for line in stand.get_logs(status=502)] == [2, 2, 2])

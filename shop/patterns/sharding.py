"""Sharding.

Problem: when all buyers share one path to the payment provider, its failure affects all of them.

Rule: a buyer always uses the same shard, (id - 1) mod shards + 1. Each shard has its own partition
at the provider and its own circuit breaker.

Signals: the total error rate is moderate, while `shop_shard_orders_total` by `shard` shows one
shard failing and the others healthy; log field `shard`.
"""


def get_shard(user_id: int, shard_count: int) -> int:
    return (user_id - 1) % shard_count + 1

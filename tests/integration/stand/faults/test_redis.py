"""Each fault of Redis has its signature, and keeps the student's data and settings."""

import asyncio

import pytest
import redis

from servicekit.polling import wait_until

STUDENT_SETTINGS = {"maxmemory": str(8 * 2**20), "maxmemory-policy": "allkeys-lru"}


@pytest.fixture
def buyer(stand):
    """A buyer with a cart, on a Redis that would evict it if a fault's keys were to fill it."""
    original_settings = stand.redis.config_get(*STUDENT_SETTINGS)
    stand.redis.config_set(*(word for pair in STUDENT_SETTINGS.items() for word in pair))
    buyer = stand.log_in_buyer()
    buyer.add_item(7, 2).raise_for_status()
    keys, users = set(stand.redis.keys()), stand.redis.acl_list()
    try:
        yield buyer
        assert buyer.get_cart() == {7: 2}
        assert stand.redis.config_get(*STUDENT_SETTINGS) == STUDENT_SETTINGS
        assert set(stand.redis.keys()) <= keys | {"cache:warm"}
        assert stand.redis.acl_list() == users
    finally:
        stand.redis.config_set(*(word for pair in original_settings.items() for word in pair))


def count_keys_calls(stand, field="calls"):
    return stand.redis.info("commandstats").get("cmdstat_keys", {}).get(field, 0)


async def test_at_maxmemory_writes_fail_until_the_export_is_deleted(stand, buyer, run_fault):
    async with run_fault("maxmemory"):
        assert buyer.add_item().status_code == 503
        assert buyer.get_cart() == {7: 2}
        with pytest.raises(redis.OutOfMemoryError):
            stand.redis.set("rejected", 1)

        keys = stand.run_cli("redis-cli", "--scan", "--pattern", "export:*").stdout.split()
        assert stand.run_cli("redis-cli", stdin=f"DEL {' '.join(keys)}\n").stdout == "32\n"
        assert buyer.add_item(8).status_code == 201
        buyer.delete("/api/cart/items/8").raise_for_status()


async def test_the_keys_client_returns_after_a_kill_but_not_after_an_acl(stand, buyer, run_fault):
    async def wait_for_more(field):
        count = count_keys_calls(stand, field)
        assert await wait_until(lambda: count_keys_calls(stand, field) > count, timeout=30)

    async with run_fault("keys-scan", key_count=100_000, block_seconds=0.05):
        await wait_for_more("calls")
        assert stand.redis.client_kill_filter(user="recommender") == 1
        await asyncio.sleep(0.2)
        await wait_for_more("calls")

        stand.run_cli("redis-cli", "ACL", "SETUSER", "recommender", "-keys")
        await wait_for_more("rejected_calls")
        call_count = count_keys_calls(stand)
        await wait_for_more("rejected_calls")
        assert count_keys_calls(stand) == call_count


async def test_the_keys_client_keeps_a_students_user_of_the_same_name(stand, run_fault):
    stand.redis.acl_setuser("recommender", enabled=False)
    try:
        users = stand.redis.acl_list()
        async with run_fault("keys-scan", key_count=1000, block_seconds=0.01):
            assert set(stand.redis.acl_list()) > set(users)
        assert stand.redis.acl_list() == users
    finally:
        stand.redis.acl_deluser("recommender")


async def test_the_flush_deletes_the_cards_again_and_again(stand, buyer, run_fault):
    async with run_fault("cache-flush", interval_seconds=0.5):
        for _ in range(2):
            stand.redis.set("product:1", "{}")
            assert await wait_until(lambda: not stand.redis.exists("product:1"), timeout=30)

import pytest
import redis

from tests.support import wait_until


def test_the_worker_exports_the_statistics_of_redis(stand):
    def get_metric(name, **labels):
        return stand.get_metric(name, "worker", **labels)

    wait_until(lambda: get_metric("redis_up"))
    rejected_before = stand.redis.info("errorstats").get("errorstat_OOM", {"count": 0})["count"]
    stand.redis.set("without-ttl", 1)
    stand.redis.set("with-ttl", 1, ex=600)
    stand.redis.config_set("slowlog-log-slower-than", 0)
    stand.redis.keys("*")
    stand.redis.config_set("slowlog-log-slower-than", 60_000_000, "maxmemory", 1000)
    try:
        with pytest.raises(redis.OutOfMemoryError):
            stand.redis.set("rejected", 1)
        wait_until(lambda: get_metric("redis_errors_total", err="OOM") > rejected_before)
        assert get_metric("redis_memory_max_bytes") == 1000 < get_metric("redis_memory_used_bytes")
        assert get_metric("redis_slowlog_entries_total") == stand.redis.slowlog_get(1)[0]["id"] + 1
    finally:
        stand.redis.config_set("slowlog-log-slower-than", 10_000, "maxmemory", 0)
    expected = stand.redis.info("commandstats")["cmdstat_keys"]
    assert get_metric("redis_commands_total", cmd="keys") == expected["calls"]
    assert get_metric("redis_commands_duration_seconds_total", cmd="keys") == expected["usec"] / 1e6
    assert get_metric("redis_db_keys", db="db0") > get_metric("redis_db_keys_expiring") >= 1
    assert get_metric("redis_connected_clients") >= 2

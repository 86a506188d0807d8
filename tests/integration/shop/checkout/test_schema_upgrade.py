"""The shop upgrades a database of release 0.1.0 in place, with its jobs and dead letters."""

import pytest

from tests.support import wait_until

# Release 0.1.0 ended at migration 0003_money, and used the tables of pgqueuer 1.6.
DOWNGRADE_SCHEMA = """
    DROP TABLE lab_journal, provider_settings, sales_checkpoint, sales_checkpoint_cursor;
    DROP SCHEMA shop_storage CASCADE;
    DELETE FROM schema_migrations WHERE name > '0003_money';
    ALTER TABLE pgqueuer DROP COLUMN cancel_requested;
    DROP INDEX pgqueuer_statistics_created, pgqueuer_ep_prio_id_idx;
    CREATE INDEX pgqueuer_ep_prio_id_idx ON pgqueuer (entrypoint, priority DESC, id)
        WHERE status = 'queued'"""


@pytest.mark.slow
def test_queued_jobs_and_dead_letters_survive_the_upgrade(stand, audit):
    audit.set_knobs(checkout_mode="queue", fail_rate=1, queue_max_attempts=1)
    dead_id = stand.log_in_buyer(1).place_order().json()["id"]
    dead_letters = wait_until(audit.list_dead_letters)
    audit.set_knobs(fail_rate=0, queue_workers=0)
    queued_id = stand.log_in_buyer(2).place_order().json()["id"]

    for service in ("worker", "shop"):
        stand.runtime.kill_service(service)
    with audit.hold_locks(DOWNGRADE_SCHEMA, "COMMIT"):
        pass
    stand.runtime.start_services("shop", "worker")

    assert stand.shop.get("/admin/lab/journal").json() == {}
    assert audit.list_dead_letters() == dead_letters
    audit.set_knobs(queue_workers=4)
    audit.wait_for_order_status(queued_id, "paid")
    stand.shop.post("/admin/lab/dead-letters/replay", json={}).raise_for_status()
    audit.wait_for_order_status(dead_id, "paid")
    assert audit.wait_until_balanced() == 2

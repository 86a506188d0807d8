import json

import pytest

from tests.support import wait_until


def test_orders_wait_in_the_queue_and_are_paid_even_after_the_mode_has_changed(stand, audit):
    audit.set_knobs(checkout_mode="queue", queue_workers=0)
    responses = [stand.log_in_buyer(user).place_order() for user in (1, 2, 3)]
    assert {(a.status_code, a.json()["status"]) for a in responses} == {(202, "pending")}
    wait_until(lambda: audit.get_worker_metric("shop_queue_depth", kind="pay") == 3)
    wait_until(lambda: audit.get_worker_metric("shop_queue_oldest_age_seconds", kind="pay") > 0.5)
    assert len(audit.list_payment_order_ids()) == 0

    stand.set_knobs(checkout_mode="in_transaction", queue_workers=4)
    assert audit.wait_until_balanced() == 3
    wait_until(lambda: audit.get_worker_metric("shop_queue_depth") == 0)
    wait_until(lambda: audit.get_worker_metric("shop_queue_oldest_age_seconds") == 0)


def test_an_order_and_its_job_commit_together(stand, audit):
    audit.set_knobs(checkout_mode="queue", queue_workers=0)
    buyer = stand.log_in_buyer()
    with audit.hold_locks("LOCK pgqueuer_log IN SHARE MODE"):
        order = audit.start_order(buyer)
        enqueueing = """SELECT pid FROM pg_stat_activity
            WHERE wait_event_type = 'Lock' AND backend_xid IS NOT NULL"""
        [(pid,)] = wait_until(lambda: stand.run_sql(enqueueing))
        stand.run_sql("SELECT pg_terminate_backend($1)", pid)
        assert order.result().status_code == 503
    assert audit.get_order_statuses() == {}
    assert audit.list_job_statuses() == []
    assert buyer.get_cart() == {1: 1}


@pytest.mark.proves("queue_workers")
def test_no_more_payments_run_at_once_than_there_are_queue_workers(stand, audit):
    audit.set_knobs(checkout_mode="queue", queue_workers=2, payment_timeout=60)
    stand.runtime.pause_service("payment")
    for user in range(1, 6):
        stand.log_in_buyer(user).place_order()
    wait_until(lambda: audit.list_job_statuses() == ["picked"] * 2 + ["queued"] * 3)
    stand.shop.post("/admin/config", json={"queue_workers": 4})
    wait_until(lambda: audit.list_job_statuses() == ["picked"] * 4 + ["queued"])
    stand.runtime.resume_service("payment")
    assert audit.wait_until_balanced() == 5


def test_the_workers_trace_links_to_the_orders(stand, audit):
    stand.set_knobs(checkout_mode="queue")
    order_id = stand.log_in_buyer().place_order().json()["id"]
    order_trace = audit.wait_for_log_line(order_id=order_id)["trace_id"]
    line = audit.wait_for_log_line("worker", msg="job pay", order_id=order_id)
    assert (line["order_trace_id"], line["job"], line["settled"]) == (order_trace, "done", "paid")
    get_spans = stand.telemetry.get_spans
    [job] = wait_until(lambda: get_spans(trace_id=line["trace_id"], name="job pay"))
    assert (job.service, job.links) == ("worker", [order_trace])
    wait_until(lambda: get_spans(trace_id=job.trace_id, service="payment"))
    wait_until(lambda: get_spans(trace_id=order_trace, name="enqueue pay"))


def test_a_declined_job_fails_its_order_at_the_first_attempt(stand, audit):
    stand.set_knobs(checkout_mode="queue", decline_rate=1)
    buyer = stand.log_in_buyer()
    audit.wait_for_order_status(buyer.place_order(7, 2).json()["id"], "failed")
    wait_until(lambda: buyer.get_cart() == {7: 2} and not audit.list_job_statuses())
    wait_until(lambda: len(audit.list_payment_order_ids()) == 1)
    assert audit.wait_until_balanced() == 0


@pytest.mark.proves("queue_max_attempts")
def test_a_poison_job_is_listed_and_a_replay_resets_its_attempts(stand, audit):
    audit.set_knobs(checkout_mode="queue", queue_max_attempts=2, fail_rate=1, delay_ms=0)
    first, second = (stand.log_in_buyer(user).place_order().json()["id"] for user in (1, 2))
    wait_until(lambda: audit.get_worker_metric("shop_queue_dead_letters", kind="pay") == 2)
    dead_letters = json.loads(stand.run_cli("dead-letters", "--json").stdout)
    assert [(entry["kind"], entry["order_id"], entry["attempts"]) for entry in dead_letters] == [
        ("pay", first, 2),
        ("pay", second, 2),
    ]
    assert str(second) in stand.run_cli("dead-letters", "list").stdout
    assert audit.get_discrepancies() == {"pending_orders": 2}

    assert stand.run_cli("dead-letters", "replay", dead_letters[0]["id"]).stdout == "Replayed 1.\n"
    wait_until(
        lambda: (
            len(stand.get_logs("worker", job="dead")) == 3 and len(audit.list_dead_letters()) == 2
        )
    )
    wait_until(lambda: len(audit.list_payment_order_ids()) == 6)

    stand.set_knobs(fail_rate=0)
    assert stand.run_cli("dead-letters", "replay").stdout == "Replayed 2.\n"
    assert audit.wait_until_balanced() == 2
    assert stand.run_cli("dead-letters").stdout == "No dead letters.\n"


def test_replaying_an_unknown_id_is_an_error(stand):
    result = stand.run_cli("dead-letters", "replay", 10**30, check=False)
    assert result.returncode == 2
    assert f"no dead letter has the id {10**30}" in result.stderr


def test_replaying_an_order_that_reconciliation_has_settled_does_nothing(stand, audit):
    audit.set_knobs(checkout_mode="queue", queue_max_attempts=1, fail_rate=1, reconcile_seconds=0.1)
    order_id = stand.log_in_buyer().place_order().json()["id"]
    audit.wait_for_order_status(order_id, "failed")
    stand.set_knobs(fail_rate=0)
    assert stand.shop.post("/admin/lab/dead-letters/replay", json={}).json() == {"replayed": 1}
    audit.wait_for_log_line("worker", order_id=order_id, skipped="already settled")
    assert audit.get_order_statuses() == {order_id: "failed"}
    assert audit.get_ledger_counts(order_id) == (0, 0)


def test_reconciliation_skips_an_order_whose_job_is_queued(stand, audit):
    audit.set_knobs(
        checkout_mode="queue", queue_workers=0, reconcile_seconds=0.1, reconcile_after=0.01
    )
    queued = stand.log_in_buyer().place_order().json()["id"]
    stand.set_knobs(checkout_mode="two_phase", hang_rate=1, payment_timeout=0.05, payment_retries=0)
    audit.wait_for_order_status(stand.log_in_buyer(2).place_order().json()["id"], "failed")
    assert audit.get_order_statuses()[queued] == "pending"


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["kill", "bounce"])
def test_jobs_in_every_slot_of_a_stopped_worker_are_redelivered_and_charge_once(stand, audit, stop):
    audit.set_knobs(checkout_mode="queue", queue_workers=2, lose_reply_rate=1, payment_timeout=60)
    ids = [stand.log_in_buyer(user).place_order().json()["id"] for user in (1, 2, 3)]
    wait_until(lambda: [audit.get_ledger_counts(id)[0] for id in ids] == [1, 1, 0])
    stand.set_knobs(lose_reply_rate=0)
    getattr(stand.runtime, f"{stop}_service")("worker")
    stand.runtime.start_services("worker")
    assert audit.wait_until_balanced() == 3
    assert [audit.get_ledger_counts(id) for id in ids] == [(1, 0)] * 3
    assert stand.get_counter_increase("payment_replays_total", "payment") == 2


@pytest.mark.slow
def test_after_a_postgresql_restart_the_queue_does_not_wait_for_a_stuck_job(stand, audit):
    audit.set_knobs(checkout_mode="queue", lose_reply_rate=1, payment_timeout=120)
    buyer = stand.log_in_buyer()
    stuck = buyer.place_order().json()["id"]
    wait_until(lambda: audit.get_ledger_counts(stuck) == (1, 0))
    stand.set_knobs(lose_reply_rate=0)
    stand.runtime.bounce_service("postgres")
    buyer.add_item()
    wait_until(lambda: buyer.post("/api/orders").status_code == 202)
    assert audit.wait_until_balanced() == 2
    stand.runtime.kill_service("worker")  # or the stuck call would end during another test


@pytest.mark.slow
def test_the_worker_keeps_the_last_knobs_while_the_shop_is_down(stand, audit):
    audit.set_knobs(checkout_mode="queue", queue_max_attempts=1, hang_rate=1, payment_timeout=60)
    stand.log_in_buyer().place_order()
    wait_until(lambda: audit.list_job_statuses() == ["picked"])
    stand.runtime.kill_service("shop")
    stand.runtime.kill_service("worker")
    stand.payment.post("/admin/config", json={"hang_rate": 0, "fail_rate": 1}).raise_for_status()
    stand.runtime.start_services("worker")
    assert audit.wait_for_log_line("worker", job="dead")["job_attempt"] == 1


def test_the_idle_worker_does_not_change_the_lessons_metrics(stand, audit):
    def get_lesson_samples():
        lessons = ("http_", "shop_db_", "shop_cache_", "shop_orders_", "shop_payment_", "payment_")
        return [
            sample[:3]
            for service in ("shop", "payment", "worker")
            for sample in stand.get_samples(service)
            if sample.name.startswith(lessons) and "db_pool" not in sample.name
        ]

    def count_worker_polls():
        query = "SELECT seq_scan FROM pg_stat_user_tables WHERE relname = 'charge_cursor'"
        return stand.run_sql(query)[0][0]

    def is_unchanged_for_three_polls():
        before, started_at = get_lesson_samples(), count_worker_polls()
        wait_until(lambda: count_worker_polls() >= started_at + 3, pause=0.3)
        return get_lesson_samples() == before

    stand.run_sql("SELECT pg_stat_statements_reset()")
    wait_until(is_unchanged_for_three_polls)  # an earlier test's payment may still be finishing
    assert not stand.run_sql("SELECT query FROM pg_stat_statements WHERE query !~ 'pg_stat_'")
    assert not any(
        name.startswith(("http_", "shop_db_pool")) for name, *_ in stand.get_samples("worker")
    )

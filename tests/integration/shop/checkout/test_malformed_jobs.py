from tests.support import wait_until

INSERT_JOB = """INSERT INTO pgqueuer (priority, status, entrypoint, payload, headers)
    VALUES (0, 'queued', $1, $2, $3)"""
MALFORMED_JOBS = [
    ("pay", b"abc", None),
    ("pay", None, '{"traceparent": 5}'),
    ("pay", b"9" * 30, "[1]"),
    ("mail", b"\xff\x00", '"text"'),
]


def test_malformed_jobs_become_dead_letters_and_block_no_other_job(stand, audit):
    for job in MALFORMED_JOBS:
        stand.run_sql(INSERT_JOB, *job)
    audit.set_knobs(checkout_mode="queue")
    audit.wait_for_order_status(stand.log_in_buyer().place_order().json()["id"], "paid")

    wait_until(lambda: audit.list_job_statuses() == ["failed"] * len(MALFORMED_JOBS))
    assert [job["order_id"] for job in audit.list_dead_letters()] == [None] * len(MALFORMED_JOBS)
    audit.wait_for_log_line("worker", error="payload must be an order id, got b'abc'")

    replay = stand.shop.post("/admin/lab/dead-letters/replay", json={})
    assert replay.json() == {"replayed": len(MALFORMED_JOBS)}
    wait_until(lambda: audit.list_job_statuses() == ["failed"] * len(MALFORMED_JOBS))

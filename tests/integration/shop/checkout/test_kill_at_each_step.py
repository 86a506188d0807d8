"""A lock or fault blocks one order at each step of the checkout; then the shop is killed."""

from contextlib import ExitStack
from uuid import uuid4

import pytest

from tests.support import wait_until
from tests.support.audit import REPAIR_KNOBS, with_idempotency_key

# The steps whose buyer has a paid order afterwards. The other buyers' carts are restored.
PAID = {
    "in_transaction": {"committed"},
    "two_phase": {"charged", "settling"},
    "queue": {"paying", "charged", "settling", "committed"},
}


class CheckoutSteps:
    """Buyer n orders product n."""

    def __init__(self, audit, locks):
        self.audit, self.stand, self.locks = audit, audit.stand, locks
        self.key, self.buyers = uuid4().hex, {}

    def get_next_user_id(self):
        return len(self.buyers) + 1

    def start_order(self, step):
        self.buyers[step] = buyer = self.stand.log_in_buyer(self.get_next_user_id())
        self.audit.start_order(buyer, buyer.user_id, **with_idempotency_key(self.key))
        return buyer.user_id

    def list_order_ids(self, user):
        query = "SELECT id FROM orders WHERE id > $1 AND user_id = $2"
        return [row[0] for row in self.stand.run_sql(query, self.audit.last_order_before, user)]

    def wait_for_lock(self, action):
        def count_lock_waiters():  # excludes pgqueuer's own statements
            return self.stand.run_sql(
                """SELECT count(*) FROM pg_stat_activity
                WHERE wait_event_type = 'Lock' AND query !~ 'concurrency_limit'"""
            )[0][0]

        before = count_lock_waiters()
        action()
        wait_until(lambda: count_lock_waiters() > before)

    def block_at_lock(self, step, statement, locks=None):
        statement = statement.format(n=self.get_next_user_id(), key=self.key)
        (locks or self.locks).enter_context(self.audit.hold_locks(statement))
        self.wait_for_lock(lambda: self.start_order(step))

    def block_after_charge(self, step):
        self.stand.set_knobs(lose_reply_rate=1)
        self.start_order(step)
        wait_until(lambda: self.audit.get_report()["net_charges"]["count"])
        self.stand.set_knobs(lose_reply_rate=0)

    def block_after_payment(self, step):
        self.stand.runtime.pause_service("payment")
        user = self.start_order(step)
        [order_id] = wait_until(lambda: self.list_order_ids(user))
        lock = f"SELECT FROM orders WHERE id = {order_id} FOR UPDATE"
        self.locks.enter_context(self.audit.hold_locks(lock))
        self.wait_for_lock(lambda: self.stand.runtime.resume_service("payment"))


@pytest.mark.slow
@pytest.mark.parametrize("mode", PAID)
def test_a_kill_at_any_step_leaves_a_paid_order_or_the_cart(stand, audit, mode):
    audit.set_knobs(checkout_mode=mode, idempotency_enabled=True, reconcile_after=1)
    audit.set_knobs(db_pool_max=20, payment_timeout=120, queue_workers=10)
    services_to_kill = ["shop", "worker"] if mode == "queue" else ["shop"]
    insert_key = "INSERT INTO idempotency_keys VALUES ({n}, '{key}', 0, false, now())"
    with ExitStack() as locks, ExitStack() as before_commit:
        # Kill the shop even if the test fails, because its orders are blocked.
        locks.callback(stand.runtime.kill_service, "shop")
        steps = CheckoutSteps(audit, locks)
        steps.block_after_charge("charged")
        steps.block_at_lock("locking products", "SELECT FROM products WHERE id = {n} FOR UPDATE")
        steps.block_at_lock("writing the order", "SELECT FROM users WHERE id = {n} FOR UPDATE")
        steps.block_at_lock("recording the key", insert_key)
        if mode == "in_transaction":
            # Enqueueing the mail is the only statement between the order's charge and its commit.
            stand.set_knobs(mail_mode="queue")
            steps.block_at_lock("committed", "LOCK pgqueuer_log IN SHARE MODE", before_commit)
        else:
            steps.block_after_payment("settling")
            steps.block_at_lock("committed", insert_key, before_commit)
        stand.set_knobs(hang_rate=1, mail_mode="off")
        paying = steps.start_order("paying")
        wait_until(lambda: steps.buyers["paying"].get_cart() == {})
        wait_until(lambda: mode == "in_transaction" or steps.list_order_ids(paying))

        # PostgreSQL commits, but the following write to Redis never happens.
        stand.redis.client_pause(60_000, all=False)
        locks.callback(stand.redis.client_unpause)
        before_commit.close()
        wait_until(lambda: steps.list_order_ids(steps.buyers["committed"].user_id))
        for service in services_to_kill:
            stand.runtime.kill_service(service)

    stand.payment.delete("/admin/config").raise_for_status()
    stand.runtime.start_services(*services_to_kill)
    stand.set_knobs(**REPAIR_KNOBS)
    assert audit.wait_until_balanced() == len(PAID[mode])
    wait_until(lambda: not stand.redis.hlen("stashes"))
    wait_until(lambda: not stand.run_sql("SELECT FROM unsettled_orders"))
    orders = audit.get_order_statuses()
    for step, buyer in steps.buyers.items():
        paid = [id for id in steps.list_order_ids(buyer.user_id) if orders[id] == "paid"]
        expected = (1, {}) if step in PAID[mode] else (0, {buyer.user_id: 1})
        assert (len(paid), buyer.get_cart()) == expected, step
        again = buyer.post("/api/orders", **with_idempotency_key(steps.key))
        assert again.is_success, step
        assert ("Idempotent-Replayed" in again.headers) == (step in PAID[mode]), step
    assert audit.wait_until_balanced() == len(steps.buyers)


def test_an_order_that_stalled_until_its_cart_was_claimed_leaves_no_row(stand, audit):
    buyer, stock = stand.log_in_buyer(), audit.get_stock(1)
    with audit.hold_locks("SELECT FROM products WHERE id = 1 FOR UPDATE"):
        order = audit.start_order(buyer)
        [stash_id] = wait_until(lambda: stand.redis.hkeys("stashes"))
        # As another worker does when it treats the order as abandoned.
        stand.run_sql("INSERT INTO checkouts VALUES ($1)", stash_id)
    assert order.result().status_code == 503
    assert (audit.get_order_statuses(), audit.get_stock(1), buyer.get_cart()) == ({}, stock, {1: 1})
    assert not stand.run_sql("SELECT FROM order_items WHERE order_id > $1", audit.last_order_before)
    assert stand.get_counter_increase("shop_payment_requests_total") == 0

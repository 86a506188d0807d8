import pytest

from shop.storage.stock_audit import MAX_ORDER_ID, SELECT_UNACCOUNTED_STOCK
from tests.support import wait_until
from tests.support.audit import AuditHelper

UNFINISHED_WORK = "SELECT FROM pgqueuer UNION ALL SELECT FROM unsettled_orders LIMIT 1"
RESTOCK = f"""UPDATE products SET stock = stock + missing
    FROM ({SELECT_UNACCOUNTED_STOCK}) found WHERE found.id = products.id"""


def settle_unfinished_work(stand):
    """Remove jobs and settle pending orders, which would affect the next test."""
    if stand.run_sql(UNFINISHED_WORK):
        stand.reset()
        stand.run_sql("DELETE FROM pgqueuer")
        stand.run_sql("UPDATE unsettled_orders SET due_at = now()")
        stand.set_knobs(reconcile_seconds=0.1)
        wait_until(lambda: not stand.run_sql(UNFINISHED_WORK))
        stand.reset()


@pytest.fixture
def audit(stand):
    settle_unfinished_work(stand)
    audit = AuditHelper(stand)
    audit.wait_for_worker_knobs()
    stand.start_recording()
    yield audit
    audit.executor.shutdown(wait=False)
    settle_unfinished_work(stand)
    # Some tests change the stock directly, which every later audit would report.
    stand.run_sql(RESTOCK, stand.run_sql("SELECT last_order FROM seed")[0][0], MAX_ORDER_ID, False)

import time

import pytest

from tests.support.helpers import block_orders_at_payment

JOURNAL = "/admin/lab/journal"


def test_the_journal_stores_one_object_while_the_pool_is_exhausted_and_requests_are_shed(stand):
    document = {"z": [1, 2.5, None], "text": "Товар \u0000 ' $1", "a": {}}
    with block_orders_at_payment(stand, 1, 2, 3, 4, 5):
        stand.set_knobs(shed_max_in_flight=1, rate_limit=0.001, db_delay_ms=60_000)
        assert stand.shop.put(JOURNAL, json={"replaced": True}).status_code == 204
        assert stand.shop.put(JOURNAL, json=document).status_code == 204
        assert list(stand.shop.get(JOURNAL).json().items()) == list(document.items())
        assert stand.shop.delete(JOURNAL).status_code == 204
        assert stand.shop.get(JOURNAL).json() == {}


@pytest.mark.parametrize("body", ["[]", '{"seed": NaN}'])
def test_the_journal_rejects_anything_but_a_json_object(stand, body):
    response = stand.shop.put(JOURNAL, content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == 422
    assert stand.shop.get(JOURNAL).json() == {}


def test_a_price_is_read_from_the_database(stand):
    assert stand.shop.get("/admin/lab/price?product_id=1").json() == {"price": 137.0}
    assert stand.shop.get("/admin/lab/price?product_id=10001").status_code == 404


def test_the_lock_shows_its_purpose_only_while_it_is_held(stand):
    stand.shop.put("/admin/lab/lock", json={"holder": "me", "purpose": "a drill"})
    lock = stand.shop.get("/admin/lab/lock").json()
    stand.shop.delete("/admin/lab/lock?holder=me")
    assert lock == {"purpose": "a drill", "expires_at": pytest.approx(time.time(), abs=60)}
    assert stand.shop.get("/admin/lab/lock").json() == {}


def test_only_api_requests_without_the_experiment_header_are_external(stand):
    stand.shop.get("/api/categories", headers={"X-Stand-Experiment": "1"})
    stand.shop.get("/readyz")
    stand.shop.get("/api/cart")
    assert stand.get_counter_increase("shop_external_requests_total") == 1

import pytest

from tests.support import wait_until


@pytest.mark.proves("payment_upstream")
def test_a_charge_for_the_wrong_upstream_gets_404_from_the_shop_and_fails_the_order(stand):
    stand.set_knobs(payment_upstream="shop", payment_retries=0)
    assert stand.log_in_buyer().place_order().status_code == 502
    wait_until(lambda: stand.get_logs(path="/pay", status=404))
    assert "/pay" not in stand.get_output("payment")

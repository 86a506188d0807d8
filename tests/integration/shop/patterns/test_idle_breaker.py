from tests.support import wait_until


def test_a_breaker_without_traffic_returns_to_closed(stand):
    stand.set_knobs(
        breaker_enabled=True, breaker_min_calls=2, breaker_open_seconds=600, fail_rate=1
    )
    assert stand.log_in_buyer().place_order().json() == {"detail": "circuit open"}
    assert stand.get_metric("shop_breaker_state") == 1
    stand.set_knobs(breaker_open_seconds=0.1)
    wait_until(lambda: stand.get_metric("shop_breaker_state") == 2)
    stand.set_knobs(breaker_window_seconds=1)
    wait_until(lambda: stand.get_metric("shop_breaker_state") == 0)

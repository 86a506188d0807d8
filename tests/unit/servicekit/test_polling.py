from servicekit.polling import block_until, wait_until


async def test_wait_until_returns_the_first_truthy_result_of_a_coroutine():
    results = iter([0, "", "ready", "too late"])

    async def get_result():
        return next(results)

    assert await wait_until(get_result, timeout=60, interval=0) == "ready"


def test_block_until_tries_once_with_no_time_and_then_returns_none():
    attempts = []
    assert block_until(lambda: attempts.append(1), timeout=0) is None
    assert attempts == [1]

"""Polling for tests, so that they do not depend on the speed of the machine."""

import time

from servicekit.polling import generate_poll_delays


def wait_until(probe, seconds=30, pause=0.05):
    """Call `probe` every `pause` seconds and return its first truthy result.

    An AssertionError from `probe` counts as a falsy result. The last one is raised on timeout.
    """
    for delay in generate_poll_delays(seconds, pause):
        time.sleep(delay)
        try:
            result = probe()
            assert result, f"the result is still {result!r} after {seconds} s"
            return result
        except AssertionError as error:
            last_error = error
    raise last_error

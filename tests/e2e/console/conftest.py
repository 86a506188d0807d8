from contextlib import ExitStack

import pytest

from tests.support.console import open_browser, run_console


@pytest.fixture
def start_console(stand):
    """Start a console for this test: `start_console(ADMIN_TOKEN="x")`."""
    with ExitStack() as consoles:
        yield lambda **variables: consoles.enter_context(run_console(stand, **variables))


# Function scope, because Playwright's event loop would conflict with a later async test.
@pytest.fixture
def open_page(stand, start_console):
    with open_browser(stand.get_url("console")) as open_page:
        yield open_page

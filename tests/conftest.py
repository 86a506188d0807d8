"""Fixtures and rules for every test. tests/support/stand.py lists what a stand offers."""

import gc
from contextlib import ExitStack
from random import Random

import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support import ROOT, run_stand, wait_until  # noqa: E402
from tests.support.helpers import Clock  # noqa: E402
from tests.support.knob_tests import generate_variants  # noqa: E402
from tests.support.sampling import SAMPLE_SEED  # noqa: E402

DRILL_TESTS = ROOT / "tests/e2e/test_drills.py"
STAND_FIXTURES = {"shared_stand", "start_stand"}


def pytest_configure(config):
    config.addinivalue_line("markers", "proves(*knobs): fails if any of these knobs is ignored")


def pytest_report_header():
    return f"SAMPLE_SEED={SAMPLE_SEED}"


def pytest_collection_finish():
    # Some tests generate load in this process. A full collection of pytest's heap would stall it.
    gc.freeze()


def pytest_generate_tests(metafunc):
    if mark := metafunc.definition.get_closest_marker("proves"):
        metafunc.parametrize("ignored_knob", list(generate_variants(mark.args)))


def pytest_runtest_setup(item):
    if item.get_closest_marker("drill") and item.path != DRILL_TESTS:
        pytest.fail(f"the mark `drill` is only for {DRILL_TESTS.name}; use `slow`")
    if item.path.is_relative_to(ROOT / "tests/unit") and STAND_FIXTURES & set(item.fixturenames):
        pytest.fail("a test in tests/unit must not use a stand; move it to tests/integration")


@pytest.fixture(scope="session")
def shared_stand():
    with run_stand() as stand:
        yield stand


@pytest.fixture
def ignored_knob():
    """The knob that `stand` does not set. Only the variants of a `proves` test have one."""
    return None


@pytest.fixture
def stand(shared_stand, ignored_knob, request):
    """This worker's stand, with default knobs. PostgreSQL rows and the ledger are not restored."""
    shared_stand.start_recording()
    shared_stand.ignored_knob = ignored_knob
    yield shared_stand
    shared_stand.ignored_knob = None
    shared_stand.reset()
    if any(map(request.node.get_closest_marker, ("drill", "realtime", "slow"))):
        # The next test would count the payments of any jobs that this one left.
        wait_until(
            lambda: not shared_stand.run_sql("SELECT FROM pgqueuer WHERE status != 'failed'"), 90
        )


@pytest.fixture
def start_stand():
    """Start a stand for this test alone: `start_stand("prometheus", DB_POOL_MAX=2)`."""
    with ExitStack() as stands:
        yield lambda *extras, **variables: stands.enter_context(run_stand(*extras, **variables))


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(params=range(3), ids="seed{}".format)
def random(request):
    return Random(request.param)

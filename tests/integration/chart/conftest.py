import pytest

from tests.support.chart import RenderedChart


@pytest.fixture(scope="session")
def chart():
    """Rendered with the default values."""
    return RenderedChart()

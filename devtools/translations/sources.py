"""Every source of messages."""

from collections.abc import Callable, Iterable

from devtools.translations import assets, code
from devtools.translations.message import Message

EXTRACTORS: tuple[Callable[[], Iterable[Message]], ...] = (
    code.extract_python,
    code.extract_templates,
    code.extract_help,
    assets.extract_knobs,
    assets.extract_dashboards,
    assets.extract_alerts,
    assets.extract_drills,
)


def extract_messages() -> list[Message]:
    """A message that several files use is listed for each of them."""
    return [message for extract in EXTRACTORS for message in extract()]

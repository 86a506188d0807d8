"""Render the scoreboard and the printable handout. Every value is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from stand.classroom.standings import format_state
from stand.i18n import TEMPLATE_GLOBALS
from stand.incident.progress import format_clock

_templates = Environment(
    loader=PackageLoader("stand.classroom"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(TEMPLATE_GLOBALS)
_templates.filters.update(clock=format_clock, state=format_state)


def render_page(name: str, **values: object) -> str:
    return _templates.get_template(name).render(values)

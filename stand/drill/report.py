"""A drill's outcome as one self-contained HTML page."""

import math
import time
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from stand.drill.formatting import format_phase, format_seconds
from stand.drill.model import Drill
from stand.drill.outcome import Outcome
from stand.drill.quiz import Predictions, build_result, format_quiz_score, judge_prediction
from stand.engine.expectation import format_number
from stand.i18n import TEMPLATE_GLOBALS
from stand.knobs import format_knob_values
from stand.metrics import Points


def render_report(
    drill: Drill, outcome: Outcome, predictions: Predictions, links: dict[str, str]
) -> str:
    templates = Environment(
        loader=PackageLoader("stand.drill", "."), autoescape=True, undefined=StrictUndefined
    )
    templates.globals.update(TEMPLATE_GLOBALS)
    return templates.get_template("report.html").render(
        drill=drill,
        outcome=outcome,
        links=links,
        predictions=predictions,
        quiz_score=format_quiz_score(build_result(drill, outcome, predictions)),
        judge_prediction=judge_prediction,
        format_seconds=format_seconds,
        date=time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(outcome.started)),
        setup=format_knob_values(drill.setup),
        format_phase=partial(format_phase, drill),
        format_number=format_number,
        get_axis_maximum=_get_axis_maximum,
    )


def _get_axis_maximum(lines: dict[str, Points]) -> float:
    """A round number, not below any value, that divides into four round steps."""
    maximum = max([0, *(value for points in lines.values() for _, value in points)]) or 1
    power = 10.0 ** math.floor(math.log10(maximum))
    return next(step * power for step in (1, 1.2, 2, 4, 6, 8, 10) if step * power >= maximum)

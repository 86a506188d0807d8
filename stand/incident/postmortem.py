"""The Markdown report that ends an incident, with sections for the student to write."""

import shlex
from collections.abc import Iterable
from textwrap import fill

from stand.i18n import N_, _
from stand.incident.progress import format_clock
from stand.incident.score import MAX_WITHOUT_DIAGNOSIS, compute_score
from stand.incident.state import IncidentState
from stand.knobs import format_knob_values

TEXT_WIDTH = 80
# By the keys of `Score.parts` and `Score.deductions`.
SCORE_LABELS = {
    "diagnosis": N_("Diagnosis"),
    "repair": N_("Repair"),
    "error_budget": N_("Error budget left"),
    "no_diagnosis": N_("Over the limit of {limit} without a diagnosis"),
    "wrong_answers": N_("Wrong answers"),
    "hints": N_("Hints"),
    "needless_changes": N_("Needless changes: {changes}"),
}
STUDENT_SECTIONS = {
    N_("Impact"): N_("Who was affected, how badly, and for how long?"),
    N_("Cause"): N_("What triggered it, and by what mechanism did that reach the buyers?"),
    N_("Evidence"): N_("Which signals showed the cause, and which ruled out the others?"),
    N_("Prevention"): N_("What would prevent it, or detect it sooner? Who does what next?"),
}


def render_postmortem(state: IncidentState) -> str:
    scenario, score = state.resolved.scenario, compute_score(state.get_attempt())
    points = [(key, f"+{value}") for key, value in score.parts.items()]
    points += [(key, f"-{value}") for key, value in score.deductions.items() if value]
    label_values = {
        "limit": MAX_WITHOUT_DIAGNOSIS,
        "changes": ", ".join(f"`{name}`" for name in state.needless_changes),
    }
    blocks = [
        f"# {scenario.title.get_text()}",
        fill(scenario.explanation.get_text(), TEXT_WIDTH, break_on_hyphens=False),
        _format_list(_list_facts(state)),
        "## " + _("Score: {score} of 100", score=score.total),
        _format_list([f"{_(SCORE_LABELS[key], **label_values)}: {text}" for key, text in points]),
        "## " + _("Timeline"),
        _format_list([f"{format_clock(one.seconds)} {one.get_text()}" for one in state.timeline]),
    ]
    for heading, question in STUDENT_SECTIONS.items():
        blocks += [f"## {_(heading)}", f"*{_(question)}*"]
    return "\n\n".join(blocks) + "\n"


def _list_facts(state: IncidentState) -> list[str]:
    resolved, scenario = state.resolved, state.resolved.scenario
    facts = [_("Cause: {causes}", causes=", ".join(scenario.causes))]
    fault = format_knob_values(scenario.fault)
    if fault and scenario.fault_seconds:
        message = N_("Hidden fault: `{fault}`, for the first {seconds:g} s")
        facts.append(_(message, fault=fault, seconds=scenario.fault_seconds))
    elif fault:
        facts.append(_("Hidden fault: `{fault}`", fault=fault))
    if scenario.inject:
        facts.append(_("Before the page: {actions}", actions=_format_code(scenario.inject)))
    cure = _format_code(scenario.cures.right) or _("change nothing")
    name = resolved.name if resolved.is_shipped else shlex.quote(str(resolved.document.path))
    return [
        *facts,
        _("One cure: {cure}", cure=cure),
        _("Time to diagnose: {time}", time=format_clock(state.time_to_diagnose)),
        _("Time to mitigate: {time}", time=format_clock(state.time_to_mitigate)),
        _(
            "Error budget burnt: {percent:.1f} %, as by a total outage of {time}",
            percent=100 * state.get_attempt().budget_burnt,
            time=format_clock(state.outage_seconds),
        ),
        _("Hints taken: {taken} of {total}", taken=state.hints_taken, total=len(scenario.hints)),
        _(
            "To repeat it: `{command}`",
            command=f"stand incident start {name} --seed {resolved.seed}",
        ),
    ]


def _format_code(items: Iterable[object]) -> str:
    return "; ".join(f"`{' '.join(str(item).split())}`" for item in items)


def _format_list(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)

"""The blind incident. The page and `stand incident` share its state."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from nicegui import ui

from stand.console.controller import ConsoleController
from stand.console.roles import is_team, require_instructor
from stand.console.ui.command_guide import add_command_guide
from stand.console.ui.panels.drills import add_expectation_results, add_signal_links
from stand.console.ui.result_download import add_result_download
from stand.console.ui.widgets import (
    FIELD_PROPS,
    DynamicSection,
    Severity,
    add_box,
    add_button,
    add_notice,
    add_text,
    run_action,
    set_data_attribute,
)
from stand.engine.links import get_time_range
from stand.i18n import _
from stand.incident.file import list_scenario_paths
from stand.incident.goals import localize_results
from stand.incident.model import LEVELS
from stand.incident.postmortem import render_postmortem
from stand.incident.progress import format_clock
from stand.incident.score import FIRST_HINT_COST, WRONG_ANSWER_COST, compute_score
from stand.incident.state import VERDICTS, IncidentState
from stand.incident.summary import build_incident_result

Field = TypeVar("Field", bound=ui.element)
VERDICT_SEVERITIES: dict[str, Severity] = {"right": "ok", "partly": "warning", "wrong": "error"}


class IncidentPanel:
    def __init__(self, controller: ConsoleController, grafana_url: str | None) -> None:
        self._grafana_url = grafana_url
        self._controller, self._manager = controller, controller.incidents
        with add_box("line"):
            self._heading = add_text(classes="title grow")
            self._clock = add_text(classes="value")
        self._progress = DynamicSection("stack")
        # Separate sections, so that a check's result does not clear a half-selected diagnosis.
        self._status = DynamicSection("stack")
        self._diagnosis = DynamicSection("stack")
        self._footer = DynamicSection("stack")
        add_command_guide()

    def refresh(self) -> None:
        manager = self._manager
        self._progress.render_if_changed(manager.stage, self._render_progress)
        if incident := manager.active:
            self._heading.text = self._controller.get_briefing().heading
            self._clock.text = format_clock(incident.elapsed)
            key = incident.started_at
            self._status.render_if_changed(
                (key, incident.checks, manager.is_checking), partial(self._render_status, incident)
            )
            self._diagnosis.render_if_changed(key, partial(self._render_diagnosis, incident))
            self._footer.render_if_changed(
                (key, incident.verdict, incident.hints_taken), partial(self._render_hints, incident)
            )
        else:
            self._heading.text, self._clock.text = _("A blind incident"), ""
            self._status.render_if_changed(None, self._render_start_form)
            self._diagnosis.render_if_changed(None, lambda: None)
            finished_at = manager.last_finished and manager.last_finished.started_at
            self._footer.render_if_changed(finished_at, self._render_postmortem)

    def _render_progress(self) -> None:
        if self._manager.stage:
            add_text(f"{_(self._manager.stage)}…", "muted incident-stage").props("role=status")
            ui.linear_progress(show_value=False, size="6px").props("indeterminate")

    def _render_start_form(self) -> None:
        controller = self._controller

        async def start_incident() -> None:
            seed_value = None if seed.value is None else int(seed.value)
            button.disable()
            start = controller.start_incident(name.value or "", seed_value, level.value or None)
            if not await run_action(controller, start) and not button.is_deleted:
                button.enable()

        introduction = _(
            "An incident starts traffic and injects a hidden fault. Read the metrics, logs, traces "
            "and change history, name the cause, and repair it. Sometimes nothing is broken."
        )
        add_text(introduction, "muted")
        if is_team():
            add_notice(_("The instructor starts and stops incidents."), "idle")
            return
        with add_box("line"):
            levels = {0: _("any level")} | {n: _("level {level}", level=n) for n in LEVELS}
            level = _describe_field(ui.select(levels, value=0), _("Level"))
            seed = _describe_field(ui.number(placeholder=_("seed")), _("Seed")).classes("rate")
        scenarios = {name: name for name in list_scenario_paths(controller.stand_directory)}
        name = ui.select({"": _("any scenario")} | scenarios, value="")
        _describe_field(name, _("Scenario"))
        button = add_button(
            _("Start the incident"), start_incident, "notifications_active", primary=True
        )

    def _render_status(self, incident: IncidentState) -> None:
        manager, briefing = self._manager, incident.get_briefing()
        results = localize_results(incident.resolved.scenario, incident.checks)
        add_notice(briefing.pager, "error", "pager-message")
        for note in briefing.notes:
            add_text(note, "muted")
        with add_box("phase") as card:
            is_met = incident.has_passed_last_check
            set_data_attribute(
                card, "severity", "ok" if is_met else "warning" if results else "idle"
            )
            add_text(_("The objective is met") if is_met else _("The objective"), "title")
            add_expectation_results(results)
            if not results:
                for line in briefing.objective:
                    add_text(line, "check")
            elif not is_met:
                add_text(_("Just after a cure, a backlog may still be draining."), "muted")
        add_button(
            _("Measuring…") if manager.is_checking else _("Check the objective"),
            lambda: run_action(self._controller, manager.check_objective()),
            "speed",
            primary=True,
        ).set_enabled(not manager.is_checking)

    def _render_diagnosis(self, incident: IncidentState) -> None:
        offered = incident.resolved.scenario.offered_causes
        causes = {name: cause.get_text() for name, cause in offered.items()}
        selection = ui.select(
            causes, multiple=True, with_input=True, value=[], label=_("One or two causes")
        )
        selection.props(f"{FIELD_PROPS} use-chips").classes("causes")
        with add_box("line"):
            add_button(
                _("Answer"),
                lambda: self._run_call(lambda: incident.submit_diagnosis(selection.value)),
            )
            add_text(_("A wrong answer costs {cost} points.", cost=WRONG_ANSWER_COST), "muted grow")

    def _render_hints(self, incident: IncidentState) -> None:
        briefing = incident.get_briefing()
        if verdict := incident.verdict:
            add_notice(_(VERDICTS[verdict]), VERDICT_SEVERITIES[verdict], "verdict")
        for hint in briefing.hints:
            add_text(hint, "phase hint")
        add_signal_links(self._controller, self._grafana_url, get_time_range(briefing.paged_at))
        with add_box("line"):
            if briefing.hints_left:
                label = _("Hint (−{cost})", cost=FIRST_HINT_COST * (incident.hints_taken + 1))
                add_button(label, lambda: self._run_call(incident.take_hint), "lightbulb")
            if not is_team():
                add_button(
                    _("Stop and reveal"),
                    lambda: run_action(self._controller, self._controller.finish_incident()),
                    "flag",
                )
        if self._controller.is_hosted and not is_team():
            _add_answer(incident)

    def _render_postmortem(self) -> None:
        if not (incident := self._manager.last_finished):
            return
        report, result = render_postmortem(incident), build_incident_result(incident)
        score = _("Score: {score} of 100", score=compute_score(incident.get_attempt()).total)
        add_notice(score, "ok" if result.passed else "warning", "score")
        name = f"postmortem-{incident.resolved.name}-{incident.resolved.seed}.md"
        add_button(_("Save the post-mortem"), lambda: ui.download.content(report, name), "download")
        add_result_download(self._controller, result)
        ui.markdown(report, extras=["code-friendly"]).classes("phase postmortem")

    async def _run_call(self, function: Callable[[], object]) -> None:
        async def call_function() -> None:
            function()

        await run_action(self._controller, call_function())


def _add_answer(incident: IncidentState) -> None:
    """The text is sent on a click, because the instructor's page may be on a projector."""

    def show_answer() -> None:
        require_instructor()
        report.content = render_postmortem(incident)
        button.visible, report.visible = False, True

    button = add_button(_("Show the answer"), show_answer, "visibility")
    report = ui.markdown(extras=["code-friendly"]).classes("phase postmortem")
    report.visible = False


def _describe_field(field: Field, label: str) -> Field:
    field.props(FIELD_PROPS).props["aria-label"] = label
    return field

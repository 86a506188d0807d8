"""Select a drill, predict its numbers, run it, and follow its phases and its verdict."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from nicegui import ui

from stand.console.controller import ConsoleController
from stand.console.jobs import DrillProgress
from stand.console.roles import is_team
from stand.console.ui.panels.quiz import QuizForm, add_prediction
from stand.console.ui.result_download import add_result_download
from stand.console.ui.widgets import (
    FIELD_PROPS,
    DynamicSection,
    add_box,
    add_button,
    add_link,
    add_notice,
    add_text,
    run_action,
    set_data_attribute,
)
from stand.course.items import COMMANDS
from stand.drill.file import DrillFile
from stand.drill.formatting import format_phase
from stand.drill.model import Phase
from stand.drill.quiz import format_quiz_score, list_questions
from stand.engine.expectation import ExpectationResult
from stand.engine.links import get_time_range, label_links
from stand.engine.progress import read_progress
from stand.errors import StandError
from stand.i18n import _
from stand.knobs import format_knob_values
from stand.telemetry.links import Links
from stand.telemetry.time_range import TimeRange


def add_expectation_results(results: Iterable[ExpectationResult]) -> None:
    for result in results:
        with add_box("check") as row:
            set_data_attribute(row, "severity", "ok" if result.passed else "error")
            add_text("✓" if result.passed else "✗", "sign")
            add_text(_(result.description), "grow")
            add_text(result.measured_text, "value")
            add_text(result.expected, "muted expected")


def add_signal_links(
    controller: ConsoleController,
    grafana_url: str | None,
    time_range: TimeRange,
    trace_id: str | None = None,
) -> None:
    """Add links to an experiment's signals: in Grafana if it runs at `grafana_url`, else here."""

    async def add_links() -> None:
        telemetry, links = controller.telemetry, Links(time_range)
        if grafana_url:
            links = await telemetry.build_links(time_range, console_url="", grafana_url=grafana_url)
        for label, url in label_links(links, trace_id).items():
            add_link(_(label), url).classes("button")

    with add_box("tabs"):
        ui.timer(0, add_links, once=True)


class DrillsPanel:
    def __init__(self, controller: ConsoleController, grafana_url: str | None) -> None:
        self._controller, self._grafana_url = controller, grafana_url
        self._progress_bar: ui.linear_progress | None = None
        self._quiz = QuizForm()
        self._dismissed_run: DrillProgress | None = None  # its results would answer the quiz
        names, progress = controller.list_drill_names(), controller.drill_progress
        selected = progress.file.name if progress else self._find_next_drill(names)
        with add_box("line"):
            self._name = ui.select(names, value=selected).props(FIELD_PROPS)
            self._name.props["aria-label"] = _("Drill")
            add_link(_("The course"), "/course").classes("button")
        self._body = DynamicSection("stack")
        self._name.on_value_change(self.refresh)

    def select_drill(self, name: str) -> None:
        if not self._controller.drill_job.is_running:
            self._name.value = name
            self._dismiss_run()

    def refresh(self) -> None:
        controller, progress = self._controller, self._controller.drill_progress
        if progress and controller.drill_job.is_running:
            self._name.value = progress.file.name
        self._name.enabled = not controller.drill_job.is_running
        if progress and (progress.file.name != self._name.value or progress is self._dismissed_run):
            progress = None
        selection = (self._name.value, controller.active_experiment)
        state = (selection, progress, progress and len(progress.phase_outcomes))
        self._body.render_if_changed(state, partial(self._render_drill, progress))
        if progress and self._progress_bar:
            self._progress_bar.value = progress.phase_fraction

    def _find_next_drill(self, names: list[str]) -> str:
        done_names = set()
        with suppress(StandError):  # the course's page reports it
            entries = read_progress(self._controller.stand_directory).entries
            done_names = {entry.item for entry in entries if entry.kind == "drill" and entry.passed}
        return next((name for name in names if name not in done_names), names[0])

    def _dismiss_run(self) -> None:
        self._dismissed_run = self._controller.drill_progress
        self.refresh()

    def _render_drill(self, progress: DrillProgress | None) -> None:
        controller, self._progress_bar = self._controller, None
        try:
            file = progress.file if progress else controller.read_drill_file(self._name.value)
        except StandError as error:
            add_notice(str(error), "error")
            return
        add_text(file.drill.title.get_text(), "title")
        add_text(file.drill.story.get_text(), "muted")
        if setup := format_knob_values(file.drill.setup):
            add_text(f"{_('Default knobs, except')} {setup}", "muted")
        if progress:
            self._render_run(progress)
        elif file.drill.host_only and controller.is_in_container and is_team():
            add_text(_("This drill stops services, which only the instructor can do here."))
        elif file.drill.kubernetes_only:
            add_text(
                _("This drill needs a stand on Kubernetes. With access to its namespace, run:")
            )
            add_text(COMMANDS["drill"].format(name=file.name), "key")
        elif file.drill.host_only and controller.is_in_container:
            add_text(_("This drill stops services, which a container cannot do. On the host, run:"))
            add_text(COMMANDS["drill"].format(name=file.name), "key")
        else:
            self._render_quiz(file)

    def _render_quiz(self, file: DrillFile) -> None:
        controller = self._controller

        async def start_drill() -> None:
            await controller.start_drill(file.name, self._quiz.parse_predictions(file))

        if list_questions(*file.drill.phases):
            add_text(_("Predict the numbers first. A share is from 0 to 1."), "muted")
        for phase in file.drill.phases:
            with _add_phase_card(file, phase):
                self._quiz.add_fields(file, phase)
        add_button(
            _("Run the drill: about {seconds:.0f} s", seconds=file.drill.seconds),
            lambda: run_action(controller, start_drill()),
            "play_arrow",
            primary=True,
        ).set_enabled(not controller.active_experiment)

    def _render_run(self, progress: DrillProgress) -> None:
        controller, job = self._controller, self._controller.drill_job
        if job.is_running:
            add_button(_("Stop the drill"), lambda: run_action(controller, job.stop_task()), "stop")
        else:
            self._render_verdict(progress)
            add_button(_("Try again"), self._dismiss_run, "replay")
        outcomes = progress.phase_outcomes
        for index, phase in enumerate(progress.file.drill.phases):
            with _add_phase_card(progress.file, phase) as card:
                if index < len(outcomes):
                    severity = "ok" if outcomes[index].passed else "error"
                    set_data_attribute(card, "severity", severity)
                    for check in outcomes[index].checks:
                        add_expectation_results([check])
                        add_prediction(progress.predictions, phase, check)
                elif index == len(outcomes) and job.is_running:
                    self._progress_bar = ui.linear_progress(show_value=False, size="6px")

    def _render_verdict(self, progress: DrillProgress) -> None:
        controller, outcome, result = self._controller, progress.outcome, progress.result
        if not outcome or not result:
            add_notice(controller.drill_job.error or _("Stopped."), "warning", "verdict")
            return
        add_notice(outcome.verdict, "ok" if outcome.passed else "error", "verdict")
        if quiz_score := format_quiz_score(result):
            add_text(quiz_score, "title")
        if outcome.passed and (debrief := progress.file.drill.debrief):
            add_text(debrief.get_text())
        for note in outcome.notes:
            add_text(note, "muted")
        time_range = get_time_range(outcome.started, outcome.finished)
        add_signal_links(controller, self._grafana_url, time_range, outcome.trace_id)
        add_result_download(controller, result)


def _add_phase_card(file: DrillFile, phase: Phase) -> ui.element:
    with add_box("phase") as card:
        add_text(_(phase.name), "title")
        add_text(format_phase(file.drill, phase), "muted")
    return card

"""Show a drill in the terminal."""

from collections.abc import Iterable
from itertools import cycle

import plotext
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.style import Style
from rich.table import Column, Table
from rich.text import Text

from stand.drill.file import DrillFile
from stand.drill.formatting import format_phase, format_seconds
from stand.drill.model import Phase
from stand.drill.outcome import Outcome, PhaseOutcome, Watcher
from stand.drill.quiz import (
    Question,
    format_quiz_score,
    judge_prediction,
    list_questions,
    parse_prediction,
)
from stand.drill.run import Options
from stand.engine.expectation import ExpectationResult
from stand.engine.result import Result
from stand.errors import StandError
from stand.i18n import _
from stand.knobs import format_knob_values
from stand.metrics import Points

MAX_WIDTH = 100
PLOT_HEIGHT = 13
# Each line has its own marker as well as its own colour, so a plot is readable in a log file.
LINE_STYLES = (("●", "blue"), ("×", "red"), ("+", "green"), ("o", "magenta"), ("#", "cyan"))


def print_drill_list(files: Iterable[DrillFile]) -> None:
    table = Table(Column(_("drill"), no_wrap=True), _("seconds"), "", box=None, pad_edge=False)
    for file in files:
        title = file.drill.title.get_text()
        if file.drill.kubernetes_only:
            title = _("{title} (Kubernetes only)", title=title)
        elif file.drill.host_only:
            title = _("{title} (host only)", title=title)
        table.add_row(file.name, f"{file.drill.seconds:.0f}", title)
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(table)
    console.print()
    console.print(_("These are in teaching order. `stand course` shows your next step."))


class DrillView(Watcher):
    def __init__(self, file: DrillFile) -> None:
        self._drill = file.drill
        self._console = Console(markup=False, highlight=False, emoji=False)
        self._console.width = min(self._console.width, MAX_WIDTH)
        self.predictions: dict[Question, float | None] = {}
        self.progress_bar = Progress(
            BarColumn(),
            TextColumn("{task.description}", markup=False),
            console=self._console,
            auto_refresh=False,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._progress_task = self.progress_bar.add_task(_("preparing the stand"))

    def print_introduction(self, options: Options) -> None:
        self._console.print(self._drill.title.get_text(), style="bold")
        self._console.print(f"\n{self._drill.story.get_text()}\n")
        for label, text in (
            (_("Default knobs, except"), format_knob_values(self._drill.setup)),
            (_("In all phases:"), format_knob_values(options.pinned)),
            (_("Disabled:"), " ".join(options.without)),
        ):
            if text:
                self._console.print(label, text, style="dim")

    def ask_predictions(self) -> None:
        self._console.print()
        if not list_questions(*self._drill.phases):
            self._console.print(_("This drill has no questions."))
            return
        self._console.print(_("Type your predictions, in the unit of each line. Enter skips one."))
        self._console.print(_("A share is from 0 to 1, or a percentage with %."), style="dim")
        for phase in self._drill.phases:
            self.phase_began(phase)
            for question in list_questions(phase):
                self.predictions[question] = self._ask_number(_(question.description))

    def phase_began(self, phase: Phase) -> None:
        summary = format_phase(self._drill, phase)
        self._console.print(Text.assemble("\n", (_(phase.name), "bold"), "  ", (summary, "dim")))
        # The actions without `at` run before the phase's clock starts, and may take seconds.
        self.progress_bar.update(
            self._progress_task, completed=0, description=_("preparing the stand"), refresh=True
        )

    def progress(self, phase: Phase, elapsed: float, answers: int, in_flight: int) -> None:
        state = _("draining")
        if elapsed < phase.seconds:
            state = _("{elapsed:.0f} of {total:g} s", elapsed=elapsed, total=phase.seconds)
        counts = _("responses: {done}, in flight: {pending}", done=answers, pending=in_flight)
        self.progress_bar.update(
            self._progress_task,
            total=phase.seconds,
            completed=elapsed,
            description=f"{state}, {counts}",
            refresh=True,
        )

    def phase_judged(self, outcome: PhaseOutcome) -> None:
        titles = [_("expected"), _("measured"), *([_("you said")] if self.predictions else [])]
        columns = (Column(title, justify="right", width=13) for title in titles)
        table = Table(Column(width=4), Column(ratio=1), *columns, box=None, expand=True)
        for result in outcome.checks:
            formula = "" if result.passed else f"\n{result.formula}"
            table.add_row(
                Text("ok", "green") if result.passed else Text("FAIL", "bold red"),
                Text.assemble(_(result.description), (formula, "dim")),
                result.expected,
                result.measured_text,
                *([self._format_prediction(outcome.name, result)] if self.predictions else []),
            )
        if outcome.checks:
            self._console.print(table)

    def print_outcome(self, outcome: Outcome, result: Result, links: dict[str, str]) -> None:
        for title, lines in outcome.charts.items():
            self._print_chart(title, lines, outcome)
        if outcome.timeline:
            self._console.print(Text.assemble("\n", (_("Timeline"), "bold")))
        for label, second in outcome.timeline:
            time_text = _("never") if second is None else format_seconds(second, 1)
            self._console.print(f"{time_text:>9}  {_(label)}")
        # After a failure, the debrief would describe what did not happen.
        if self._drill.debrief and outcome.passed:
            self._console.print(f"\n{self._drill.debrief.get_text()}")
        self._console.print()
        for label, url in links.items():
            self._console.print(
                Text(f"{_(label)}: {url}", Style(dim=True, link=url)), soft_wrap=True
            )
        for note in outcome.notes:
            self._console.print(note, style="yellow", soft_wrap=True)
        self._console.print()
        if quiz_score := format_quiz_score(result):
            self._console.print(quiz_score)
        self._console.print(outcome.verdict, style="green" if outcome.passed else "bold red")

    def _ask_number(self, prompt: str) -> float | None:
        while True:
            try:
                return parse_prediction(self._console.input(Text(f"  {prompt}: ")))
            except EOFError:
                raise StandError(
                    _("--quiz: the input ended before the answer to {prompt!r}", prompt=prompt)
                ) from None
            except StandError as error:
                self._console.print(f"  {error}")

    def _format_prediction(self, phase_name: str, result: ExpectationResult) -> Text:
        text, is_correct = judge_prediction(self.predictions, phase_name, result) or ("", False)
        return Text(text, "green" if is_correct else "red")

    def _print_chart(self, title: str, lines: dict[str, Points], outcome: Outcome) -> None:
        chart, legend = plotext.figure, Text.assemble("\n", (_(title), "bold"))
        chart.clear()
        plotext.terminal.limit(False, False)
        chart.theme("simple")
        chart.plot_size(self._console.width, PLOT_HEIGHT)
        for phase in outcome.phases[1:]:
            chart.line(phase.start_offset, orientation="vertical")
        for (label, points), (symbol, colour) in zip(lines.items(), cycle(LINE_STYLES)):
            legend.append(f"  {symbol} {_(label)}", colour)
            if points:
                marker = plotext.marker(symbol, colour)
                x_values, y_values = map(list, zip(*points, strict=True))
                chart.draw(chart.signal(x_values, y_values, marker=marker).lines())
        values = [value for points in lines.values() for _, value in points]
        chart.ruler("y").lim(min([0, *values]), max([0, *values]) or 1)
        end = outcome.total_seconds
        chart.ruler("x").lim(0, end)
        starts = [phase.start_offset for phase in outcome.phases]
        labels = [
            f"{format_seconds(phase.start_offset)} {_(phase.name)}" for phase in outcome.phases
        ]
        chart.ruler("x").ticks([*starts, end], [*labels, format_seconds(end)])
        self._console.print(legend)
        self._console.print(Text.from_ansi(chart.build().string().rstrip()), no_wrap=True)

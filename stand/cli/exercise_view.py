"""Run the stages of `stand exercise check`, and show their verdicts in the terminal."""

from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from stand.errors import StandError
from stand.exercise.behaviour.report import Failure
from stand.exercise.catalog import Exercise
from stand.exercise.workspace import read_solution
from stand.folder import Folder
from stand.i18n import _, ngettext

if TYPE_CHECKING:
    from stand.engine.result import Result
    from stand.exercise.live import LiveReport

MAX_SHOWN_FAILURES = 3
MAX_SHOWN_EVENTS = 40


class ExerciseCheck:
    def __init__(self, exercise: Exercise, directory: Path) -> None:
        self._exercise, self._path = exercise, directory / exercise.file_name
        self._source = read_solution(exercise, directory)
        self._console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)

    def run_stages(self) -> "Result":
        self._console.print(self._exercise.title.get_text(), style="bold")
        result = self._check_pattern() if self._exercise.is_python else self._check_alert()
        self._console.print()
        if result.passed:
            self._console.print(_("Passed. Score: {score:g}.", score=result.score), style="green")
        else:
            self._console.print(_("Failed. Score: {score:g}.", score=result.score), style="red")
        return result

    def _check_pattern(self) -> "Result":
        from stand.exercise.behaviour.process import check_behaviour

        self._print_heading(_("Stage 1 of 2: behaviour, on a fake clock"))
        behaviour = check_behaviour(self._exercise.name, self._source)
        for failure in behaviour.failures[:MAX_SHOWN_FAILURES]:
            self._print_failure(failure)
        if not behaviour.failures:
            for rule in behaviour.checked_rules:
                self._print_verdict(True, _(rule))
            count = behaviour.sequence_count
            summary = ngettext("{count} sequence of events", "{count} sequences of events", count)
            self._console.print(f"      {summary}", style="dim")
            if behaviour.has_output:
                note = _("Your code prints. That output is shown only with a failing sequence.")
                self._console.print(note, style="yellow")

        from stand.exercise.live import read_live_drill
        from stand.exercise.scoring import build_pattern_result

        live = None if behaviour.failures else self._check_in_shop()
        drill = read_live_drill(self._exercise).drill
        return build_pattern_result(self._exercise.name, behaviour, drill, live)

    def _check_in_shop(self) -> "LiveReport":
        from stand.cli.drill_view import DrillView
        from stand.cli.interruptible import run_interruptibly
        from stand.engine.host import find_host
        from stand.exercise.live import check_in_shop, read_live_drill

        if not (host := find_host(Folder.find())):
            raise StandError(
                _(
                    "stage 1 has passed, and stage 2 needs a running stand on this machine: "
                    "start one with `stand up` or `docker compose up -d`"
                )
            )
        file = read_live_drill(self._exercise)
        self._print_heading(_("Stage 2 of 2: your code in the live shop"))
        self._console.print(file.drill.story.get_text())
        self._console.print(_("The shop restarts with your code, and again without it."))
        view = DrillView(file)
        with view.progress_bar:
            live = run_interruptibly(check_in_shop(host, self._exercise, self._source, view))
        if live.failure:
            self._console.print()
            self._print_failure(live.failure)
        for note in live.outcome.notes if live.outcome else ():
            self._console.print(note, style="yellow")
        return live

    def _check_alert(self) -> "Result":
        from stand.exercise.alert.grader import open_grader
        from stand.exercise.alert.scenarios import read_scenarios
        from stand.exercise.scoring import VALID_RULE_FILE, build_alert_result

        self._print_heading(_("Evaluating the rule in a temporary Prometheus"))
        with open_grader(list(read_scenarios(self._exercise.directory).values())) as grader:
            report = grader.check_file(self._path)
        self._print_verdict(not report.error, _(VALID_RULE_FILE))
        if report.error:
            self._print_detail(report.error)
        for result in report.results:
            title = result.scenario.title.get_text()
            self._print_verdict(result.passed, f"{title}. {result.message.get_translation()}")
            if not result.passed:
                self._print_detail(result.scenario.hint.get_text(), style="dim")
        return build_alert_result(self._exercise.name, report)

    def _print_heading(self, text: str) -> None:
        self._console.print(f"\n{text}", style="bold")

    def _print_verdict(self, passed: bool, text: str) -> None:
        mark = ("ok    ", "green") if passed else ("FAIL  ", "bold red")
        self._console.print(Text.assemble(mark, text))

    def _print_detail(self, text: str, style: str = "") -> None:
        """`text` may come from the student's code, so control characters are replaced."""
        text = "".join(char if char.isprintable() else " " for char in text)
        self._console.print(f"      {text}", style=style)

    def _print_failure(self, failure: Failure) -> None:
        self._print_verdict(False, _(failure.rule))
        for event in failure.events[:MAX_SHOWN_EVENTS]:
            second = _("{second:.4g} s", second=event.second)
            self._print_detail(f"{second:>9}  {event.message.get_translation()}", style="cyan")
        if failure.line:
            lines = self._source.splitlines()[failure.line - 1 : failure.line]
            code = b"".join(lines).decode("utf-8-sig", errors="replace").strip()
            self._print_detail(f"{self._path}:{failure.line}: {code:.200}")
        elif not failure.events:
            self._print_detail(str(self._path))
        self._print_detail(failure.message.get_translation(), style="bold")

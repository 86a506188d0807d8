"""`stand drill`."""

from pathlib import Path
from typing import Annotated

import typer

from stand.cli.options import Language, LanguageOption, print_warnings
from stand.cli.results import (
    ResultOption,
    check_output_file,
    check_result_option,
    save_result,
    write_output_file,
)
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _

app = typer.Typer()


@app.command("drill", rich_help_panel="Run an experiment")
def run_drill_command(
    name: Annotated[str, typer.Argument(help="A name or a YAML file. Lists all if absent.")] = "",
    quiz: Annotated[bool, typer.Option("--quiz", help="Type your predictions first.")] = False,
    report: Annotated[
        Path | None, typer.Option("--report", help="Write an HTML report to this file.")
    ] = None,
    result_path: ResultOption = None,
    without: Annotated[
        list[str] | None,
        typer.Option("--without", help="Disable this knob or action. May be repeated."),
    ] = None,
    pinned: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=value", help="Keep a knob at this value in all phases."),
    ] = None,
    seed: Annotated[int | None, typer.Option("--seed", help="Replaces the drill's seed.")] = None,
    fail_fast: Annotated[
        bool, typer.Option("--fail-fast", help="Stop after the first phase that fails.")
    ] = False,
    lang: LanguageOption = Language.en,
) -> None:
    """Run an experiment that predicts, measures and gives a verdict.

    Exits with 0 if it passed, 1 if it failed, and 2 if it could not run or was disturbed.
    """
    import asyncio

    from stand.cli.drill_view import DrillView
    from stand.cli.interruptible import run_interruptibly
    from stand.client import StandClient
    from stand.drill.file import find_drill, read_drill
    from stand.drill.quiz import build_result, list_questions
    from stand.drill.report import render_report
    from stand.drill.run import Options, run_drill
    from stand.engine.host import find_host
    from stand.engine.links import discover_experiment_links
    from stand.knobs import parse_assignments

    stand_directory = Folder.find()
    if not name:
        if result_path:
            raise StandError(_("--result needs the name of a drill to run"))
        return _list_drills(stand_directory)
    file = read_drill(find_drill(stand_directory, name))
    file.check_runtime(stand_directory)  # before the quiz
    check_output_file("--report", report)
    check_result_option(result_path)
    if report and result_path and report.resolve() == result_path.resolve():
        raise StandError(
            _("--report and --result must be different files, got {path}", path=report)
        )
    options = Options(without or (), parse_assignments(pinned or ()), seed, fail_fast)
    client, host = StandClient.of(stand_directory), find_host(stand_directory)
    view = DrillView(file)
    view.print_introduction(options)
    if quiz:
        view.ask_predictions()
    elif result_path and list_questions(*file.drill.phases):
        print_warnings([_("stand: warning: without --quiz, the score is at most half")])
    with view.progress_bar:
        outcome = run_interruptibly(run_drill(client, file, options, host=host, watcher=view))
    links = asyncio.run(
        discover_experiment_links(
            stand_directory, outcome.started, outcome.finished, outcome.trace_id
        )
    )
    result = build_result(file.drill, outcome, view.predictions)
    view.print_outcome(outcome, result, links)
    save_result(result, result_path)
    if report:
        page = render_report(file.drill, outcome, view.predictions, links)
        write_output_file("--report", report, page.encode())
        print(_("The report is in {path}", path=report))
    raise typer.Exit(0 if outcome.passed else 1)


def _list_drills(stand_directory: Folder) -> None:
    from stand.cli.drill_view import print_drill_list
    from stand.course.file import sort_names
    from stand.drill.file import load_drills

    catalog = load_drills(stand_directory)
    names = sort_names(stand_directory, "drill", catalog.entries)
    print_drill_list(catalog.entries[name] for name in names)
    print_warnings(catalog.errors)

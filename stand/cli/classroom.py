"""`stand class`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from stand.cli import classroom_incident, classroom_up
from stand.cli.classroom_options import TeamOption, find_store, lock_backend, read_backend
from stand.cli.options import JsonOption, Language, LanguageOption
from stand.cli.results import write_output_file
from stand.errors import StandError
from stand.i18n import _

app = typer.Typer(no_args_is_help=True, help="Host a stand for each team of a class.")
app.add_typer(classroom_up.app)
app.add_typer(classroom_incident.app, name="incident")


@app.command("handout")
def print_handout(
    selectors: TeamOption = None,
    html_path: Annotated[
        Path | None,
        typer.Option("--html", metavar="FILE", help="Write a page to print and cut up."),
    ] = None,
    is_for_instructor: Annotated[
        bool, typer.Option("--instructor", help="Print your own token and the scoreboard instead.")
    ] = False,
    as_json: JsonOption = False,
    lang: LanguageOption = Language.en,
) -> None:
    """Print each team's address and token."""
    from stand.classroom.handout import get_instructor_access, list_team_access
    from stand.classroom.pages import render_page
    from stand.cli import classroom_view as view

    if html_path and (is_for_instructor or as_json):
        raise StandError(_("--html cannot be combined with --instructor or --json"))
    backend = read_backend()
    teams = list_team_access(backend, backend.classroom.select_teams(selectors))
    instructor = get_instructor_access(backend.classroom)
    if html_path:
        os.umask(0o077)  # the page has the tokens
        write_output_file("--html", html_path, render_page("handout.html", teams=teams).encode())
        print(_("The handout is in {path}", path=html_path))
    elif as_json:
        view.print_json({"instructor": instructor} if is_for_instructor else {"teams": teams})
    elif is_for_instructor:
        print(view.format_instructor_access(instructor))
    else:
        view.print_team_access(teams)


@app.command("status")
def show_status(
    selectors: TeamOption = None, as_json: JsonOption = False, lang: LanguageOption = Language.en
) -> None:
    """Show each team's state and score. It prints no token and no answer."""
    from stand.classroom.handout import get_instructor_access
    from stand.classroom.scoreboard.process import ScoreboardProcess
    from stand.classroom.standings import read_standings
    from stand.cli import classroom_view as view
    from stand.cli.spinner import show_spinner

    backend = read_backend()
    teams = backend.classroom.select_teams(selectors)
    numbers = {team.number for team in teams}
    with show_spinner(_("Asking the teams' consoles")):
        standings = [one for one in read_standings(backend) if one.number in numbers]
    stopped = [team.number for team in teams if team.is_stopped]
    url = None
    if ScoreboardProcess(backend.store).is_running():
        url = get_instructor_access(backend.classroom).scoreboard_url
    if as_json:
        view.print_json({"teams": standings, "stopped": stopped, "scoreboard_url": url})
        return
    view.print_standings(standings)
    if stopped:
        print(_("Stopped teams: {numbers}", numbers=", ".join(map(str, stopped))))
    if url:
        print(_("Scoreboard: {url}", url=url))
    else:
        print(_("The scoreboard is not running; `stand class up` starts it."))


@app.command("reset")
def reset_class(
    selectors: TeamOption = None,
    reset_scores: Annotated[
        bool,
        typer.Option("--scores", help="Also clear the scoreboard's totals. The results are kept."),
    ] = False,
    lang: LanguageOption = Language.en,
) -> None:
    """End incidents and drills, start stopped services, and reset the knobs."""
    from stand.classroom.lifecycle import reset_teams
    from stand.cli import classroom_view as view

    if selectors and reset_scores:
        raise StandError(_("--scores clears the totals of every team; omit --team"))
    with lock_backend() as backend:
        classroom = backend.classroom
        teams = classroom.select_running_teams(selectors)
        with view.show_progress(_("Resetting the teams")) as on_progress:
            outcome = reset_teams(backend, teams, on_progress)
        if not selectors:
            classroom.set_current_incident(None)
        if reset_scores:
            classroom.incidents = []
        backend.store.write_class(classroom)
    print(_("Teams reset: {count}.", count=len(outcome.successes)))
    view.exit_on_failures(outcome, "stand class reset")


@app.command("results")
def collect_class_results(
    directory: Annotated[Path, typer.Argument(help="Gets a subdirectory for each team.")] = Path(
        "results"
    ),
    selectors: TeamOption = None,
    lang: LanguageOption = Language.en,
) -> None:
    """Collect the results of finished incidents and drills, for `stand grade`."""
    import shlex

    from stand.classroom.batch import run_for_teams
    from stand.classroom.results import collect_results
    from stand.cli import classroom_view as view
    from stand.cli.spinner import show_spinner

    backend, argument = read_backend(), shlex.quote(str(directory))
    teams = backend.classroom.select_teams(selectors)
    with show_spinner(_("Asking the teams' consoles")):
        outcome = run_for_teams(teams, lambda team: collect_results(backend, team, directory))
    total = sum(counts[0] for _team, counts in outcome.successes)
    new = sum(counts[1] for _team, counts in outcome.successes)
    if total:
        print(
            _(
                "Results in {path}: {total}, of which new: {new}.",
                path=directory,
                total=total,
                new=new,
            )
        )
        print(_("Next: {command}", command=f"stand grade {argument} --csv grades.csv"))
    elif outcome.successes:
        print(_("No results yet. An incident has one after `stand class incident stop`."))
    view.exit_on_failures(outcome, f"stand class results {argument}")


@app.command("run", context_settings={"allow_interspersed_args": False})
def run_team_command(
    selector: Annotated[str, typer.Argument(metavar="TEAM", help="A team's number or name.")],
    arguments: Annotated[list[str], typer.Argument(help="A `stand` command, as in `logs shop`.")],
) -> None:
    """Run a `stand` command on one team's stand."""
    from stand.classroom.team_directory import build_team_command

    store = find_store()
    [team, *others] = store.read_class().select_teams([selector])
    if others:
        raise StandError(_("`stand class run` takes one team"))
    command = build_team_command(store, team, arguments)
    os.execve(command.arguments[0], command.arguments, command.environment)


@app.command("down")
def stop_class(
    selectors: TeamOption = None,
    wipe: Annotated[
        bool, typer.Option("--wipe", help="Also delete the teams' data, results and tokens.")
    ] = False,
    lang: LanguageOption = Language.en,
) -> None:
    """Stop the teams' stands and the scoreboard, and keep the data."""
    from stand.classroom.lifecycle import stop_teams
    from stand.cli import classroom_view as view

    if not find_store().find_class():
        print(_("There is no class."))
        return
    with lock_backend() as backend:
        teams = backend.classroom.select_teams(selectors)
        with view.show_progress(_("Stopping the teams")) as on_progress:
            outcome = stop_teams(backend, teams, wipe, on_progress)
    if wipe:
        print(_("Teams deleted with their data: {count}.", count=len(outcome.successes)))
    else:
        print(_("Teams stopped: {count}. Their data is kept.", count=len(outcome.successes)))
    view.exit_on_failures(outcome, "stand class down --wipe" if wipe else "stand class down")

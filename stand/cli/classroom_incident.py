"""`stand class incident`. It never prints the cause: the terminal may be on the projector."""

import typer

from stand.cli.classroom_options import TeamOption, lock_backend
from stand.cli.incident import LevelOption, ScenarioArgument, SeedOption, read_scenario_file
from stand.cli.options import Language, LanguageOption, print_warnings
from stand.i18n import _

app = typer.Typer(no_args_is_help=True, help="Run one incident for every team.")


@app.command("start")
def start_class_incident(
    name: ScenarioArgument = "",
    seed: SeedOption = None,
    level: LevelOption = None,
    selectors: TeamOption = None,
    lang: LanguageOption = Language.en,
) -> None:
    """Start the same incident for every team. While it is on, start it for those that missed it."""
    from textwrap import fill

    from stand.classroom.incidents import IncidentRequest, start_incident
    from stand.cli import classroom_view as view

    request = IncidentRequest(name, read_scenario_file(name), seed, level)
    with lock_backend() as backend:
        teams = backend.classroom.select_running_teams(selectors)
        with view.show_progress(_("Starting the incident")) as on_progress:
            start = start_incident(
                backend, teams, request, on_progress, allow_replay=bool(selectors)
            )
    print_warnings(start.resolved.skipped_files)
    if started_count := sum(is_started for _team, is_started in start.outcome.successes):
        print(fill(start.resolved.scenario.pager.get_text(), 80), end="\n\n")
    print(_("Teams paged: {count}.", count=started_count))
    if skipped_count := len(start.outcome.successes) - started_count:
        print(_("Teams that are playing it or have played it: {count}.", count=skipped_count))
    # If no team is playing, the command without its arguments would choose another incident.
    retry_command = "stand class incident start" if start.outcome.successes else ""
    view.exit_on_failures(start.outcome, retry_command)


@app.command("stop")
def stop_class_incident(selectors: TeamOption = None, lang: LanguageOption = Language.en) -> None:
    """End the incident and print the ranking. Each team's console then shows its post-mortem."""
    from stand.classroom.incidents import stop_incident
    from stand.classroom.standings import read_standings
    from stand.cli import classroom_view as view

    with lock_backend() as backend:
        teams = backend.classroom.select_running_teams(selectors)
        with view.show_progress(_("Checking the objective")) as on_progress:
            outcome = stop_incident(backend, teams, on_progress)
    if any(was_active for _team, was_active in outcome.successes):
        view.print_standings(read_standings(backend))
    elif outcome.successes:
        print(_("No incident was on."))
    view.exit_on_failures(outcome, "stand class incident stop")

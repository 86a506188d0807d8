"""`stand class up`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stand.cli.classroom_options import TeamOption, find_store
from stand.cli.options import JsonOption, Language, LanguageOption, print_warnings
from stand.errors import StandError
from stand.i18n import _

if TYPE_CHECKING:
    from stand.classroom.model import Classroom

app = typer.Typer()


@app.command("up")
def start_class(
    team_count: Annotated[
        int | None,
        typer.Option(
            "--teams", min=1, metavar="N", help="Start teams 1 to N, at most 50. Default: all."
        ),
    ] = None,
    names: Annotated[
        list[str] | None,
        typer.Option("--name", help="A team's name, from team 1 on. May be repeated."),
    ] = None,
    selectors: TeamOption = None,
    host: Annotated[
        str | None,
        typer.Option(
            "--host",
            metavar="ADDRESS",
            help="Open the consoles to the network; students reach this machine at ADDRESS. "
            "`localhost` closes them again.",
        ),
    ] = None,
    port_range: Annotated[
        str | None,
        typer.Option("--ports", metavar="FIRST-LAST", help="Default: 20000-29999."),
    ] = None,
    use_kubernetes: Annotated[
        bool, typer.Option("--kubernetes", help="Run each team in a namespace of the cluster.")
    ] = False,
    values_files: Annotated[
        list[Path] | None,
        typer.Option("--values", metavar="FILE", help="Kubernetes: Helm values. May be repeated."),
    ] = None,
    image: Annotated[
        str | None, typer.Option("--image", help="Kubernetes: the stand's image, as NAME:TAG.")
    ] = None,
    domain: Annotated[
        str | None, typer.Option("--domain", help="Kubernetes: each console gets a subdomain.")
    ] = None,
    as_json: JsonOption = False,
    lang: LanguageOption = Language.en,
) -> None:
    """Start a stand for each team and the scoreboard, and print the addresses and tokens.

    The options are stored with the class. Running it again keeps the data and the tokens.
    """
    from stand.classroom.backends import create_backend
    from stand.classroom.lifecycle import (
        list_playing_teams,
        prepare_class,
        restart_scoreboard,
        start_teams,
    )
    from stand.classroom.model import Classroom, KubernetesOptions
    from stand.cli import classroom_view as view

    store, names = find_store(), names or []
    with store.hold_lock():
        classroom = store.find_class()
        if not classroom:
            if not (team_count := team_count or len(names)):
                raise StandError(_("there is no class; `stand class up --teams N` creates one"))
            classroom = Classroom(kubernetes=KubernetesOptions() if use_kubernetes else None)
        elif use_kubernetes and not classroom.kubernetes:
            message = _("this class is local; delete it first with `stand class down --wipe`")
            raise StandError(message)
        if team_count and selectors:
            raise StandError(_("--team selects existing teams, so it cannot be used to add teams"))
        _apply_kubernetes_options(classroom, values_files, image, domain)
        running_teams, bind_address = classroom.list_running_teams(), classroom.bind_address
        if host is not None:
            classroom.set_public_host(host)
        if port_range is not None:
            classroom.set_port_range(port_range)
        classroom.add_teams(team_count or 0, names)
        teams = classroom.select_teams(selectors)
        if team_count:
            teams = [team for team in teams if team.number <= team_count]

        backend = create_backend(store, classroom)
        playing_teams = list_playing_teams(backend)
        if classroom.bind_address != bind_address:  # no console may stay on the old address
            if playing_teams:
                raise StandError(_("--host restarts the consoles; stop the incident first"))
            teams = [team for team in classroom.teams if team in (*teams, *running_teams)]
        prepare_class(backend, teams)
        with view.show_progress(_("Starting the teams")) as on_progress:
            outcome = start_teams(backend, teams, playing_teams, on_progress)
        try:
            restart_scoreboard(backend)
        except StandError as error:
            print_warnings([_("stand: warning: {error}", error=error)])
    view.print_started_class(backend, outcome, as_json)
    if any(team in playing_teams for team in teams):
        print_warnings([_("Teams in an incident were left as they are, with their old settings.")])
    view.exit_on_failures(outcome, "stand class up")


def _apply_kubernetes_options(
    classroom: "Classroom", values_files: list[Path] | None, image: str | None, domain: str | None
) -> None:
    if not (options := classroom.kubernetes):
        if values_files or image or domain:
            raise StandError(_("--values, --image and --domain need --kubernetes"))
        return
    if values_files:
        options.values_files = [str(path.absolute()) for path in values_files]
    options.image = options.image if image is None else image
    options.domain = options.domain if domain is None else domain

"""The root of the `stand` command. Each area's module imports what is heavy inside its commands."""

import typer
from typer.models import TyperInfo

from stand.cli import (
    alerts,
    audit,
    bench,
    classroom,
    course,
    drill,
    exercise,
    forward,
    history,
    incident,
    knobs,
    lessons,
    load,
    presets,
    profile,
    provider,
    release,
    runtime,
    search,
    sweep,
    trace,
)
from stand.cli.help import TranslatedGroup

app = typer.Typer(
    cls=TranslatedGroup,
    help="A lab stand for learning why systems fall over.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(runtime.app)
app.add_typer(forward.app)
app.add_typer(provider.app, name="provider", rich_help_panel=runtime.RUN_PANEL)
app.add_typer(course.app)
app.add_typer(classroom.app, name="class", rich_help_panel=course.PANEL)
app.add_typer(knobs.app)
app.add_typer(presets.app)
app.add_typer(release.app, name="release", rich_help_panel=history.PANEL)
app.add_typer(history.app, name="history", rich_help_panel=history.PANEL)
app.add_typer(load.app)
app.add_typer(drill.app)
app.add_typer(sweep.app)
app.add_typer(bench.app)
app.add_typer(search.app, name="search", rich_help_panel=search.PANEL)
app.add_typer(trace.app)
app.add_typer(profile.app)
app.add_typer(alerts.app)
app.add_typer(audit.app)
app.add_typer(incident.app, name="incident", rich_help_panel="Run an experiment")
app.add_typer(exercise.app, name="exercise", rich_help_panel="Run an experiment")
app.add_typer(lessons.app, name="lessons")


def remove_other_commands(name: str) -> None:
    """Keep only the area of the command `name`, if any: typer builds every command that it has."""
    if groups := [group for group in app.registered_groups if _has_command(group, name)]:
        app.registered_groups = groups


def _has_command(group: TyperInfo, name: str) -> bool:
    if isinstance(group.name, str):
        return group.name == name
    area = group.typer_instance
    assert area
    return any(command.name == name for command in area.registered_commands) or any(
        _has_command(subgroup, name) for subgroup in area.registered_groups
    )

"""`stand incident`. The console runs the incident, so each command is one request to it."""

import json
from pathlib import Path
from textwrap import fill
from typing import Annotated, Any

import typer

from stand.cli.options import JsonOption, Language, LanguageOption, print_warnings
from stand.cli.results import (
    ResultOption,
    check_output_file,
    check_result_option,
    save_result,
    write_output_file,
)
from stand.errors import StandError
from stand.external_messages import format_os_error
from stand.folder import Folder
from stand.i18n import _

app = typer.Typer(no_args_is_help=True, help="Diagnose and cure a hidden fault.")
TEXT_WIDTH = 80
MAX_FILE_BYTES = 40_000  # in Base64 it must fit the console's limit on a body, 64 kB

ScenarioArgument = Annotated[
    str, typer.Argument(help="A scenario, or the path of its file; chosen by the seed if absent.")
]
SeedOption = Annotated[
    int | None, typer.Option("--seed", help="The same seed gives the same incident.")
]
LevelOption = Annotated[
    int | None, typer.Option("--level", min=1, max=3, help="Choose only from this level.")
]


def _print_briefing(briefing: dict[str, Any]) -> None:
    print(briefing["heading"], fill(briefing["pager"], TEXT_WIDTH), _("The objective:"), sep="\n\n")
    for line in briefing["objective"]:
        print(f"  {line}")
    if briefing["notes"]:
        print("", *briefing["notes"], sep="\n")
    console_url = Folder.find().get_link_url("console")
    print("\n" + _("Watch {url}, repair, then: answer, check, hint, stop.", url=console_url))


def read_scenario_file(name: str) -> bytes | None:
    """The content of the file `name`, or None if it is a scenario's name and not a path."""
    path = Path(name)
    if not (path.suffix or len(path.parts) > 1):
        return None
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise StandError(f"{path}: {format_os_error(error)}") from None
    if len(content) > MAX_FILE_BYTES:
        raise StandError(_("{path} is larger than {limit} bytes", path=path, limit=MAX_FILE_BYTES))
    return content


@app.command("start")
def start_incident(
    name: ScenarioArgument = "",
    seed: SeedOption = None,
    level: LevelOption = None,
    lang: LanguageOption = Language.en,
) -> None:
    """Start traffic and a hidden fault, and print the pager's message."""
    from stand.cli.incident_client import request_with_progress
    from stand.incident.console_client import encode_file

    content = encode_file(read_scenario_file(name))
    body = {"name": name, "content": content, "seed": seed, "level": level}
    _print_briefing(request_with_progress("start", _("Choosing the scenario"), **body))


@app.command("status")
def show_status(lang: LanguageOption = Language.en) -> None:
    """Print the pager's message and the objective again."""
    from stand.cli.incident_client import request_console

    _print_briefing(request_console("status"))


@app.command("hint")
def take_hint(lang: LanguageOption = Language.en) -> None:
    """Show the next hint, with links to the signals. Each hint says more, and costs more."""
    import asyncio

    from stand.cli.incident_client import request_console
    from stand.engine.links import discover_experiment_links

    briefing = request_console("hint")
    for number, text in enumerate(briefing["hints"], 1):
        print(fill(text, TEXT_WIDTH, initial_indent=f"{number}. ", subsequent_indent="   "))
    links = asyncio.run(discover_experiment_links(Folder.find(), briefing["paged_at"]))
    for label, url in links.items():
        print(f"{label}: {url}")
    print(_("Hints left: {count}", count=briefing["hints_left"]))


@app.command("answer")
def submit_diagnosis(
    causes: Annotated[list[str] | None, typer.Argument(help="Lists all if absent.")] = None,
    lang: LanguageOption = Language.en,
) -> None:
    """Name the cause, or both causes. Exits with 0 if that is right, else 1."""
    from stand.cli.incident_client import request_console

    if not causes:
        _print_causes()
        return
    response = request_console("answer", causes=" ".join(causes).lower().replace(",", " ").split())
    print(response["text"])
    raise typer.Exit(0 if response["verdict"] == "right" else 1)


def _print_causes() -> None:
    from stand.cli.incident_client import request_console

    try:
        causes = request_console("causes")  # with those that the running scenario declares
    except StandError:
        from stand.incident.causes import load_shared_causes

        causes = {name: text.get_text() for name, text in load_shared_causes().items()}
    width = max(map(len, causes))
    for name, text in causes.items():
        print(f"{name:<{width}}  {text}")


@app.command("check")
def check_objective(lang: LanguageOption = Language.en) -> None:
    """Measure for a few seconds. Exits with 0 if the stand is within its objective, else 1."""
    from stand.cli.incident_client import request_console
    from stand.cli.spinner import show_spinner

    with show_spinner(_("Checking the objective")):
        results = request_console("check")
    for result in results:
        label = _("ok") if result["held"] else _("FAIL")
        print(f"{label:<5}", _("{sentence}: {measured} (expected {expected})", **result))
    if all(result["held"] for result in results):
        print(_("Within the objective."))
        return
    print(_("Not within the objective."), _("Just after a cure, a backlog may still be draining."))
    raise typer.Exit(1)


@app.command("stop")
def stop_incident(
    report: Annotated[
        Path | None, typer.Option("--report", help="Also write the post-mortem to this file.")
    ] = None,
    result_path: ResultOption = None,
    as_json: JsonOption = False,
    lang: LanguageOption = Language.en,
) -> None:
    """End the incident, reveal its cause, and print the post-mortem with the score."""
    from stand.cli.incident_client import request_with_progress
    from stand.engine.result import parse_result

    check_output_file("--report", report)
    check_result_option(result_path)
    summary = request_with_progress("stop", _("Checking the objective"))
    result, text = parse_result(summary.pop("result")), summary["postmortem"]
    print(json.dumps(summary, ensure_ascii=False, indent=2) if as_json else text.rstrip("\n"))
    save_result(result, result_path)
    if report:
        write_output_file("--report", report, text.encode())


@app.command("list")
def list_scenarios(as_json: JsonOption = False, lang: LanguageOption = Language.en) -> None:
    """List every scenario with its level and its cause. For instructors: it reveals the answers."""
    from stand.incident.file import load_scenarios

    catalog = load_scenarios(Folder.find())
    rows = [
        entry.describe_scenario()
        for entry in sorted(catalog.entries.values(), key=lambda entry: entry.scenario.level)
    ]
    if as_json:
        print(json.dumps(rows, ensure_ascii=False, indent=2))
    else:
        width = max(map(len, catalog.entries), default=0)
        for row in rows:
            print(f"{row['level']}  {row['name']:<{width}}  {row['title']}")
    print_warnings(catalog.errors)

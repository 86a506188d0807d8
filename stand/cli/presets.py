"""`stand preset` and `stand storm`."""

import sys
from typing import Annotated

import typer

from stand.cli.knobs import PANEL
from stand.cli.options import JsonOption, Language, LanguageOption, print_warnings
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _

app = typer.Typer()


@app.command("preset", rich_help_panel=PANEL)
def apply_or_list_presets(
    name: Annotated[str, typer.Argument(help="A name or a YAML file. Lists all if absent.")] = "",
    lang: LanguageOption = Language.en,
) -> None:
    """Apply a named set of the shop's pattern knobs. Faults stay as they are."""
    import asyncio
    from textwrap import fill

    from stand.client import StandClient
    from stand.engine.presets import apply_preset, find_preset, load_presets
    from stand.knobs import format_change, format_value

    stand_directory = Folder.find()
    if not name:
        catalog = load_presets(stand_directory)
        for preset in catalog.entries.values():
            knobs = " ".join(f"{key}={format_value(value)}" for key, value in preset.knobs.items())
            print(preset.name)
            for text in filter(None, (preset.about.get_text(lang), knobs)):
                print(fill(text, 80, initial_indent="    ", subsequent_indent="    "))
        print_warnings(catalog.errors)
        return
    preset = find_preset(stand_directory, name)
    for knob, value in asyncio.run(apply_preset(StandClient.of(stand_directory), preset)):
        print(format_change(knob, value))
    print(_("The preset {name} is active; `stand reset` undoes it.", name=preset.name))


@app.command("storm", rich_help_panel="Run an experiment")
def run_storm(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[PRESET]...", help="Default: all presets.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Chooses the faults and the visits.")] = 1,
    rounds: Annotated[
        int, typer.Option(min=1, max=20, help="A round is six faults in about 30 s.")
    ] = 1,
    restarts: Annotated[
        bool, typer.Option("--restarts", help="Also kill and restart shop, worker and payment.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Exit with 1 if a preset violates an invariant.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Run the same sequence of faults against each preset, and print the scores side by side."""
    import json
    from dataclasses import asdict

    from stand.cli.interruptible import run_interruptibly
    from stand.cli.storm_view import print_fault, print_scores
    from stand.client import StandClient
    from stand.engine.host import find_host
    from stand.engine.presets import find_preset, load_presets
    from stand.runtime import find_runtime
    from stand.storm.compare import compare_presets
    from stand.storm.faults import plan_faults

    stand_directory = Folder.find()
    if names:
        presets = [find_preset(stand_directory, name) for name in names]
    else:
        catalog = load_presets(stand_directory)
        presets = list(catalog.entries.values())
        print_warnings(catalog.errors)
    preset_names = [preset.name for preset in presets]
    if duplicates := [name for name in preset_names if preset_names.count(name) > 1]:
        raise StandError(
            _(
                "two presets are named {duplicates}: rename one of the files",
                duplicates=duplicates[0],
            )
        )
    scores = run_interruptibly(
        compare_presets(
            StandClient.of(stand_directory),
            presets,
            plan_faults(seed, rounds, restarts),
            seed,
            find_runtime(stand_directory) if restarts else find_host(stand_directory),
            on_message=lambda message: print(message, file=sys.stderr),
            on_fault=print_fault,
        )
    )
    if as_json:
        print(json.dumps({name: asdict(score) for name, score in scores.items()}, indent=2))
    else:
        print_scores(scores)
    for name, score in scores.items():
        if not score.complete:
            raise StandError(
                _(
                    "the scores of {name} are not valid. {notes}",
                    name=name,
                    notes=" ".join(score.notes),
                )
            )
    if check and any(score.list_violated_invariants() for score in scores.values()):
        raise typer.Exit(1)

"""Maintain the Russian catalogues: `python -m devtools.translations --help`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from devtools.translations.catalogues import DIRECTORY, read_catalogues, write_catalogue
from devtools.translations.lint import lint_sources
from devtools.translations.message import find_translation_error
from devtools.translations.sources import extract_messages

FORM_SEPARATOR = " || "

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.command("missing")
def list_missing(paths: Annotated[list[Path] | None, typer.Argument(exists=True)] = None) -> None:
    """Print `KEY text` for each untranslated message of these files and directories, or of all."""
    seen = {m for entries in read_catalogues().values() for m in entries if any(entries[m])}
    previous_path = None
    for message in extract_messages():
        is_selected = not paths or any(message.path.is_relative_to(p.resolve()) for p in paths)
        if message in seen or not is_selected:
            continue
        seen.add(message)
        if message.path != previous_path:
            print(f"# {message.path.parent.name}/{message.path.name}")
            previous_path = message.path
        text = FORM_SEPARATOR.join(filter(None, (message.text, message.plural)))
        context = f"  [context: {message.context}]" if message.context else ""
        print(message.key, text.replace("\n", r"\n") + context)


@app.command("lint")
def list_unwrapped() -> None:
    """Print the user-facing strings that do not go through `_()`, and the invalid calls of it."""
    problems = lint_sources()
    print(*problems, sep="\n")
    raise typer.Exit(1 if problems else 0)


@app.command("add")
def add_translations(area: str) -> None:
    r"""Read `KEY translation` lines from standard input into stand/locales/ru/AREA.po.

    A plural has the forms for 1, 2 and 5, separated by ` || `. `\n` is a line break.
    A message that is already in a catalogue is updated there.
    """
    messages = {message.key: message for message in extract_messages()}
    catalogues, changed_paths, error_count = read_catalogues(), set(), 0
    for line in sys.stdin.read().splitlines():
        if not line.strip() or line.startswith("#"):
            continue
        key, _, text = line.partition(" ")
        forms = tuple(text.replace(r"\n", "\n").split(FORM_SEPARATOR))
        message = messages.get(key)
        error = find_translation_error(message, forms) if message else "no message has this key"
        if error or not message:
            print(f"{key}: {error}", file=sys.stderr)
            error_count += 1
            continue
        owners = [path for path, entries in catalogues.items() if message in entries]
        for path in owners or [DIRECTORY / f"{area}.po"]:
            catalogues.setdefault(path, {})[message] = forms
            changed_paths.add(path)
    for path in changed_paths:
        write_catalogue(path, catalogues[path])
    raise typer.Exit(1 if error_count else 0)


@app.command("prune")
def prune_catalogues(areas: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Remove unused messages, and those that an earlier catalogue has, from these areas or all."""
    remaining = set(extract_messages())
    for path, entries in read_catalogues().items():
        kept = {message: forms for message, forms in entries.items() if message in remaining}
        remaining -= kept.keys()
        if kept != entries and (not areas or path.stem in areas):
            write_catalogue(path, kept)
            print(f"{path.name}: removed {len(entries) - len(kept)}")


if __name__ == "__main__":
    app()

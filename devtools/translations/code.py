"""Messages of the Python modules, the Jinja templates and the CLI's help."""

import ast
import inspect
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import typer.main
from jinja2 import Environment, nodes

from devtools.translations.message import ROOT, Message

# Function -> the fields of `Message` that its leading arguments give.
FUNCTIONS = {
    "_": ("text",),
    "N_": ("text",),
    "ngettext": ("text", "plural"),
    "pgettext": ("context", "text"),
}


def list_source_files(*patterns: str) -> list[Path]:
    return sorted(path for pattern in patterns for path in (ROOT / "stand").rglob(pattern))


def extract_python() -> Iterator[Message]:
    for path in list_source_files("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                values = [a.value if isinstance(a, ast.Constant) else None for a in node.args]
                yield from _extract_call(node.func.id, values, path)


def extract_templates() -> Iterator[Message]:
    for path in list_source_files("*.html", "*.jinja"):
        for node in Environment().parse(path.read_text(encoding="utf-8")).find_all(nodes.Call):
            if isinstance(node.node, nodes.Name):
                values = [a.value if isinstance(a, nodes.Const) else None for a in node.args]
                yield from _extract_call(node.node.name, values, path)


def _extract_call(function: str, arguments: Sequence[object], path: Path) -> Iterator[Message]:
    names = FUNCTIONS.get(function, ())
    fields = {n: value for n, value in zip(names, arguments, strict=False) if type(value) is str}
    if names and len(fields) == len(names):
        yield Message(**fields, path=path)


def extract_help() -> Iterator[Message]:
    from stand.cli.app import app

    return _extract_command(typer.main.get_command(app))


def _extract_command(command: Any) -> Iterator[Message]:
    from stand.cli.help import iter_help_attributes

    path = _find_source_file(command)
    for owner, attribute in iter_help_attributes(command):
        yield Message(getattr(owner, attribute), path=path)
    for subcommand in getattr(command, "commands", {}).values():
        yield from _extract_command(subcommand)


def _find_source_file(command: Any) -> Path:
    """The module of the command's function, or of a group's first command."""
    if command.callback:
        return Path(inspect.getfile(inspect.unwrap(command.callback)))
    return _find_source_file(next(iter(command.commands.values())))

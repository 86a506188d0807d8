"""Translate the CLI's help and usage errors when they are displayed.

The commands declare their help in English, as docstrings and `help=`. Typer's own texts follow
only the process's locale, which the services would inherit, so they are replaced here instead.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from typer import TyperException
from typer.core import TyperGroup

from stand.external_messages import PYDANTIC_TEMPLATES, translate_external
from stand.i18n import N_, SOURCE_LANGUAGE, _, get_language

HELP_ATTRIBUTES = ("help", "short_help", "epilog", "rich_help_panel")
HELP_OPTION_TEXT = N_("Show this message and exit.")
USAGE_PREFIX = N_("Usage: ")
# Constants of `typer.rich_utils`, with their original values.
RICH_TEXTS = {
    "DEFAULT_STRING": N_("[default: {}]"),
    "ENVVAR_STRING": N_("[env var: {}]"),
    "REQUIRED_LONG_STRING": N_("[required]"),
    "ARGUMENTS_PANEL_TITLE": N_("Arguments"),
    "OPTIONS_PANEL_TITLE": N_("Options"),
    "COMMANDS_PANEL_TITLE": N_("Commands"),
    "ERRORS_PANEL_TITLE": N_("Error"),
    "RICH_HELP": N_("Try [blue]'{command_path} {help_option}'[/] for help."),
}
ERROR_TEMPLATES = (
    N_("Invalid value for {name} (env var: {variable}): {reason}"),
    N_("Invalid value for {name}: {reason}"),
    N_("Invalid value: {reason}"),
    N_("Value error, {reason}"),
    N_("{value} is not one of {choices}."),
    N_("Missing argument {name}."),
    N_("Missing option {name}."),
    N_("Missing command."),
    N_("No such command {name}. Did you mean {suggestions}?"),
    N_("No such command {name}."),
    N_("No such option: {name} (Possible options: {suggestions})"),
    N_("No such option: {name}"),
    N_("Option {name} requires an argument."),
    N_("Option {name} does not take a value."),
    N_("Got unexpected extra argument(s) ({arguments})"),
    N_("Path {path} does not exist."),
    N_("File {path} does not exist."),
    N_("Directory {path} does not exist."),
    N_("Directory {path} is a file."),
    N_("File {path} is a directory."),
    *PYDANTIC_TEMPLATES,
)


class TranslatedGroup(TyperGroup):
    """The root command. Every help page and usage error passes through it."""

    def make_context(self, *arguments: Any, **options: Any) -> Any:
        _install_help_translation(self)
        with _translate_usage_error():
            return super().make_context(*arguments, **options)

    def invoke(self, ctx: Any) -> Any:
        with _translate_usage_error():
            return super().invoke(ctx)


def iter_help_attributes(command: Any) -> Iterator[tuple[object, str]]:
    """The command or parameter, and the name of its attribute, for each text of one help page."""
    for owner in (command, *command.params):
        for attribute in HELP_ATTRIBUTES:
            text = getattr(owner, attribute, None)
            if text and isinstance(text, str):
                yield owner, attribute


def _install_help_translation(command: Any) -> None:
    subcommands = getattr(command, "commands", {}).values()
    format_help, get_usage = command.format_help, command.get_usage

    def format_translated_help(context: Any, formatter: Any) -> None:
        _translate_rich_texts()
        for listed_command in (command, *subcommands):
            for owner, attribute in iter_help_attributes(listed_command):
                setattr(owner, attribute, _(getattr(owner, attribute)))
        if help_option := command.get_help_option(context):
            help_option.help = _(HELP_OPTION_TEXT)
        format_help(context, formatter)

    command.format_help = format_translated_help
    command.get_usage = lambda context: get_usage(context).replace(USAGE_PREFIX, _(USAGE_PREFIX), 1)
    for subcommand in subcommands:
        _install_help_translation(subcommand)


@contextmanager
def _translate_usage_error() -> Iterator[None]:
    try:
        yield
    except TyperException as error:
        if get_language() != SOURCE_LANGUAGE:
            _translate_rich_texts()
            message = error.format_message().replace("Input should", "must")
            error.format_message = partial(translate_external, message, ERROR_TEMPLATES)  # type: ignore[method-assign]
        raise


def _translate_rich_texts() -> None:
    from typer import rich_utils  # slow to import, and needed only for help and errors

    for name, text in RICH_TEXTS.items():
        setattr(rich_utils, name, _(text))

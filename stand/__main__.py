"""The entry point of the `stand` command."""

import gc
import io
import os
import sys
from contextlib import suppress

from stand.cli.app import app, remove_other_commands
from stand.cli.interruptible import handle_signals
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _, set_language
from stand.runtime.variables import list_env_warnings

# Most of a command's time goes to imports, whose objects the collector would scan in vain.
GC_THRESHOLD = 20_000


def main() -> None:
    gc.set_threshold(GC_THRESHOLD)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # the locale may lack Cyrillic or plot markers
    with handle_signals():
        try:
            _load_env_file()
            remove_other_commands(sys.argv[1] if sys.argv[1:] else "")
            app(prog_name="stand")
        except StandError as error:
            print(f"stand: {error}", file=sys.stderr)
            sys.exit(2)
        finally:
            gc.freeze()  # skips the full collections at the interpreter's exit


def _load_env_file() -> None:
    """Apply STAND_LANG, which typer reads from the environment, and warn about unknown keys."""
    with suppress(StandError):  # a command that needs an invalid `.env` reports it itself
        folder = Folder.find()
        if language := folder.get_stand_variable("STAND_LANG"):
            os.environ["STAND_LANG"] = language
            set_language(language)
        for warning in list_env_warnings(folder):
            print(_("stand: warning: {warning}", warning=warning), file=sys.stderr)


if __name__ == "__main__":
    main()

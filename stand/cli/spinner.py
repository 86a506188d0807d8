"""Progress for a command that may take seconds."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def show_spinner(text: str) -> Iterator[Callable[[str], object]]:
    """Yields a function that replaces `text`. Nothing is shown unless stderr is a terminal."""
    if not sys.stderr.isatty():
        yield lambda _text: None
        return
    from rich.console import Console

    with Console(stderr=True).status(text) as status:
        yield status.update

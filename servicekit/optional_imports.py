"""Keep a library from loading optional parts that cost memory and start-up time."""

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def hide_module(name: str) -> None:
    """Make `import name` raise ImportError, as if the module were not installed."""
    sys.modules[name] = None  # type: ignore[assignment]


def import_without(module_name: str, *optional_names: str) -> None:
    """Import `module_name` with `optional_names` hidden. They stay importable afterwards."""
    hidden_names = [name for name in optional_names if name not in sys.modules]
    for name in hidden_names:
        hide_module(name)
    try:
        importlib.import_module(module_name)
    finally:
        for name in hidden_names:
            del sys.modules[name]


@contextmanager
def override_variable(name: str, value: str) -> Iterator[None]:
    """Set an environment variable for a library that reads it on import."""
    previous_value = os.environ.get(name)
    os.environ[name] = value
    try:
        yield
    finally:
        if previous_value is None:
            del os.environ[name]
        else:
            os.environ[name] = previous_value

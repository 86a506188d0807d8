"""The YAML files of a directory: drills, incidents or presets."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from stand.errors import StandError
from stand.i18n import _
from stand.knobs import format_suggestion

Entry = TypeVar("Entry")


@dataclass(frozen=True)
class Catalog(Generic[Entry]):
    entries: dict[str, Entry] = field(default_factory=dict)  # by name
    errors: list[str] = field(default_factory=list)  # one for each file that was skipped


def list_yaml_files(directory: Path) -> dict[str, Path]:
    """Paths by name. Hidden files, such as macOS's `._name.yaml`, are left out."""
    paths = sorted(directory.glob("*.yaml"))
    return {path.stem: path for path in paths if not path.name.startswith(".")}


def load_catalog(directory: Path, read: Callable[[Path], Entry]) -> Catalog[Entry]:
    """Read every file. One for which `read` raises StandError is skipped and reported."""
    catalog = Catalog[Entry]()
    for name, path in list_yaml_files(directory).items():
        try:
            catalog.entries[name] = read(path)
        except StandError as error:
            catalog.errors.append(_("Skipped {error}", error=error))
    return catalog


def find_yaml_file(directory: Path, name_or_path: str, kind: str) -> Path:
    """A file of `directory` by its name, or else the user's own. `kind` is for the error.

    Mark `kind` with `N_`.
    """
    paths, path = list_yaml_files(directory), Path(name_or_path)
    if name_or_path in paths:
        return paths[name_or_path]
    if path.suffix or os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a long name)
        return path
    raise StandError(
        _(
            "there is no {kind} {name_or_path:.60}{suggestion}",
            kind=_(kind),
            name_or_path=name_or_path,
            suggestion=format_suggestion(name_or_path, paths),
        )
    )

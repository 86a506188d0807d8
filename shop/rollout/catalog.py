"""The releases. Each file in shop/releases/ has notes, and edits to the release it is based on."""

import difflib
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

SOURCE_ROOT = Path(__file__).resolve().parents[2]
RELEASES_DIRECTORY = SOURCE_ROOT / "shop" / "releases"


class ReleaseError(Exception):
    """The version is unknown, or its edits do not apply to the source."""


@dataclass(frozen=True)
class Edit:
    """Replaces the one occurrence of `old` in `file`. Without `old`, it creates `file`."""

    file: str
    new: str
    old: str = ""


@dataclass(frozen=True)
class Release:
    version: str
    based_on: str | None
    notes: dict[str, str]
    edits: tuple[Edit, ...]


@cache
def list_versions() -> list[str]:
    """Oldest first."""
    versions = [path.stem for path in RELEASES_DIRECTORY.glob("[0-9]*.toml")]
    return sorted(versions, key=lambda version: [part.zfill(9) for part in version.split(".")])


def load_release(version: str) -> Release:
    if version not in list_versions():
        raise ReleaseError(f"there is no release {version!r:.40}; see `stand release list`")
    try:
        document = tomllib.loads((RELEASES_DIRECTORY / f"{version}.toml").read_text("utf-8-sig"))
        edits = tuple(Edit(**edit) for edit in document.get("edits", ()))
        notes = {"en": document["notes"]["en"], **document["notes"]}
    except (ValueError, TypeError, KeyError) as error:
        raise ReleaseError(f"shop/releases/{version}.toml is invalid: {error!r}") from None
    return Release(version, document.get("based_on"), notes, edits)


def build_sources(version: str) -> dict[str, str]:
    """Return the text of each file that `version` changes, by its path from SOURCE_ROOT."""
    release = load_release(version)
    if release.based_on not in (None, *list_versions()[: list_versions().index(version)]):
        raise ReleaseError(f"based_on of release {version} must be an older release")
    sources = build_sources(release.based_on) if release.based_on else {}
    for edit in release.edits:
        text = _get_source(sources, edit.file)
        # An empty `old` occurs once only in a file that does not exist yet.
        if (match_count := text.count(edit.old)) != 1:
            raise ReleaseError(
                f"release {version} does not apply to {edit.file}: "
                f"expected 1 occurrence of {edit.old!r:.80}, found {match_count}"
            )
        sources[edit.file] = text.replace(edit.old, edit.new)
    return sources


def build_diff(base_version: str, version: str) -> str:
    """Return the unified diff between the sources of two releases."""
    old_sources, new_sources = build_sources(base_version), build_sources(version)
    return "".join(
        line
        for file in sorted(old_sources | new_sources)
        for line in difflib.unified_diff(
            _get_source(old_sources, file).splitlines(keepends=True),
            _get_source(new_sources, file).splitlines(keepends=True),
            f"{base_version}/{file}",
            f"{version}/{file}",
        )
    )


def _get_source(sources: dict[str, str], file: str) -> str:
    if file in sources:
        return sources[file]
    path = SOURCE_ROOT / file
    return path.read_text("utf-8-sig") if path.exists() else ""

"""An import hook that runs a release's source in place of the files on disk."""

import linecache
import sys
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location

from shop.rollout.catalog import SOURCE_ROOT, ReleaseError, build_sources


class _OverlayImporter(MetaPathFinder, SourceLoader):  # type: ignore[misc]
    """It has no `path_stats`, so Python neither reads nor writes bytecode for its modules."""

    def __init__(self, sources: dict[str, str]) -> None:
        self._sources = {str(SOURCE_ROOT / file): text for file, text in sources.items()}
        self._paths = {_get_module_name(file): str(SOURCE_ROOT / file) for file in sources}

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        if name not in self._paths:
            return None
        return spec_from_file_location(name, self._paths[name], loader=self)

    def get_filename(self, fullname: str) -> str:
        return self._paths[fullname]

    def get_data(self, path: str) -> bytes:
        text = self._sources[path]
        # Tracebacks then quote the release's lines. An entry without an mtime never expires.
        linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
        return text.encode()


def install_release(version: str) -> None:
    sources = build_sources(version)
    if imported := [file for file in sources if _get_module_name(file) in sys.modules]:
        raise ReleaseError(f"release {version} cannot change {imported[0]}: it is already imported")
    if sources:
        sys.meta_path.insert(0, _OverlayImporter(sources))


def _get_module_name(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")

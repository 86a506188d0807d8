"""Find the course's YAML file, read it, and check that everything it names exists."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from stand.course.items import KIND_KEYS, Item, list_item_paths
from stand.engine.document import KeyPath, YamlDocument
from stand.engine.result import Kind
from stand.engine.text import LocalizedText
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _
from stand.knobs import format_suggestion
from stand.load.stream import StrictModel

DEFAULT_PATH = Path(__file__).with_name("default.yaml")
CUSTOM_FILE_NAME = "course.yaml"
MAX_FILE_BYTES = 40_000  # in base64 it fits the body of a request to the console


class ModuleSchema(StrictModel):
    name: str = Field(min_length=1, max_length=60)
    title: LocalizedText
    lesson: LocalizedText | None = None
    reading: list[str] = Field(default_factory=list)
    drills: list[str] = Field(default_factory=list)
    exercises: list[str] = Field(default_factory=list)
    incidents: list[str] = Field(default_factory=list)


class CourseSchema(StrictModel):
    title: LocalizedText
    modules: list[ModuleSchema] = Field(min_length=1)


@dataclass(frozen=True)
class Module:
    schema: ModuleSchema
    items: list[Item]


@dataclass(frozen=True)
class Course:
    title: LocalizedText
    modules: list[Module]

    @property
    def items(self) -> list[Item]:
        return [item for module in self.modules for item in module.items]


def get_custom_path(stand_directory: Folder) -> Path:
    return stand_directory.path / CUSTOM_FILE_NAME


def read_course(stand_directory: Folder, path: Path | None = None) -> Course:
    """Read `path`, else the instructor's file, else the default. Raises StandError."""
    custom_path = get_custom_path(stand_directory)
    path = path or (custom_path if custom_path.exists() else DEFAULT_PATH)
    with suppress(OSError):  # YamlDocument reports it
        if path.stat().st_size > MAX_FILE_BYTES:
            message = _("{path}: larger than {limit} bytes", path=path, limit=MAX_FILE_BYTES)
            raise StandError(message)
    document = YamlDocument(path)
    schema = document.validate(CourseSchema)
    paths = {kind: list_item_paths(stand_directory, kind) for kind in KIND_KEYS}
    modules: list[Module] = []
    seen: set[tuple[str, str]] = set()

    def require_unique(kind: str, name: str, key_path: KeyPath) -> None:
        if (kind, name) in seen:
            raise document.make_error(key_path, _("{name} is already in the course", name=name))
        seen.add((kind, name))

    for index, module in enumerate(schema.modules):
        require_unique("module", module.name, ("modules", index, "name"))
        modules.append(Module(module, []))
        for kind, key in KIND_KEYS.items():
            for item_index, name in enumerate(getattr(module, key)):
                key_path = ("modules", index, key, item_index)
                if name not in paths[kind]:
                    hint = format_suggestion(name, paths[kind])
                    message = _("{key}/ has no {name:.60}{hint}", key=key, name=name, hint=hint)
                    raise document.make_error(key_path, message)
                require_unique(kind, name, key_path)
                modules[-1].items.append(Item(kind, name, paths[kind][name]))
    return Course(schema.title, modules)


def sort_by_course(
    stand_directory: Folder, keys: Iterable[tuple[Kind, str]]
) -> list[tuple[Kind, str]]:
    """Sort (kind, real name) pairs in teaching order. The rest follow in alphabetical order."""
    indexes: dict[tuple[Kind, str], int] = {}
    with suppress(StandError):  # `stand course` reports an invalid file
        items = read_course(stand_directory).items
        indexes = {(item.kind, item.real_name): index for index, item in enumerate(items)}
    return sorted(keys, key=lambda key: (indexes.get(key, len(indexes)), key))


def sort_names(stand_directory: Folder, kind: Kind, names: Iterable[str]) -> list[str]:
    keys = sort_by_course(stand_directory, [(kind, name) for name in names])
    return [name for _kind, name in keys]

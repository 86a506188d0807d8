"""The course as a student sees it. The field names are the keys of `stand course --json`."""

from dataclasses import dataclass
from typing import Literal

from stand.course.file import Course, Module
from stand.course.items import Item
from stand.engine.progress import Progress, ProgressEntry
from stand.engine.result import Kind

State = Literal["new", "attempted", "done"]
STATE_MARKS: dict[State, str] = {"new": "·", "attempted": "✗", "done": "✓"}


@dataclass(frozen=True)
class ItemStatus:
    kind: Kind
    name: str  # blind for an incident
    title: str
    seconds: int | None
    command: str
    state: State
    score: float | None
    optional: bool


@dataclass(frozen=True)
class ModuleStatus:
    name: str
    title: str
    lesson: str
    reading: list[str]
    items: list[ItemStatus]
    done: int
    total: int


@dataclass(frozen=True)
class CourseStatus:
    title: str
    modules: list[ModuleStatus]
    done: int
    total: int
    next: ItemStatus | None  # the first item that is neither done nor optional


def build_status(course: Course, progress: Progress) -> CourseStatus:
    entries = {(entry.kind, entry.item): entry for entry in progress.entries}
    modules = [
        _build_module_status(
            module,
            [
                _build_item_status(item, entries.get((item.kind, item.real_name)))
                for item in module.items
            ],
        )
        for module in course.modules
    ]
    items = [item for module in modules for item in module.items]
    remaining = [item for item in items if item.state != "done"]
    done_count = len(items) - len(remaining)
    next_item = next((item for item in remaining if not item.optional), None)
    return CourseStatus(course.title.get_text(), modules, done_count, len(items), next_item)


def _build_module_status(module: Module, items: list[ItemStatus]) -> ModuleStatus:
    schema, done_count = module.schema, sum(item.state == "done" for item in items)
    lesson = schema.lesson.get_text() if schema.lesson else ""
    return ModuleStatus(
        schema.name, schema.title.get_text(), lesson, schema.reading, items, done_count, len(items)
    )


def _build_item_status(item: Item, entry: ProgressEntry | None) -> ItemStatus:
    title, seconds, is_optional = item.read_summary()
    state: State = "new" if entry is None else "done" if entry.passed else "attempted"
    score = entry.score if entry else None
    return ItemStatus(item.kind, item.name, title, seconds, item.command, state, score, is_optional)

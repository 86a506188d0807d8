"""Show the course in the terminal."""

from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from stand.course.file import Course
from stand.course.items import KIND_LABELS
from stand.course.status import STATE_MARKS, CourseStatus, ItemStatus, ModuleStatus, State
from stand.errors import StandError
from stand.i18n import _
from stand.knobs import format_suggestion

MAX_WIDTH = 100
INDENT = (0, 0, 0, 3)
STATE_STYLES: dict[State, str] = {"new": "", "attempted": "yellow", "done": "green"}


def find_module(course: Course, name_or_number: str) -> int:
    """The module's index."""
    names = [module.schema.name for module in course.modules]
    numbers = [str(number) for number in range(1, len(names) + 1)]
    for candidates in (names, numbers):
        if name_or_number in candidates:
            return candidates.index(name_or_number)
    hint = format_suggestion(name_or_number, names)
    raise StandError(_("there is no module {name:.60}{hint}", name=name_or_number, hint=hint))


def print_course(status: CourseStatus) -> None:
    console = _create_console()
    console.print(status.title, style="bold")
    for number, module in enumerate(status.modules, 1):
        table = Table.grid(Column(style="dim", no_wrap=True), Column(), padding=(0, 2))
        for kind, label in KIND_LABELS.items():
            if names := [_format_name(item) for item in module.items if item.kind == kind]:
                table.add_row(_(label), Text(", ").join(names))
        _print_module(console, number, module, table)
    console.print()
    console.print(_("`stand course NUMBER` shows a module's titles and scores."), style="dim")
    _print_next_step(console, status)


def print_module(status: CourseStatus, index: int) -> None:
    console, module = _create_console(), status.modules[index]
    columns = (Column(_("seconds"), justify="right"), Column(_("score"), justify="right"))
    table = Table(Column(), Column(no_wrap=True), Column(), *columns, box=None, pad_edge=False)
    for item in module.items:
        mark = Text(STATE_MARKS[item.state], STATE_STYLES[item.state])
        score = "" if item.score is None else f"{item.score:g}"
        table.add_row(mark, item.command, item.title, str(item.seconds or ""), score)
    _print_module(console, index + 1, module, table)
    console.print()
    _print_next_step(console, status)


def _create_console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = min(console.width, MAX_WIDTH)
    return console


def _format_name(item: ItemStatus) -> Text:
    mark = "" if item.state == "new" else STATE_MARKS[item.state]
    return Text(mark + item.name, STATE_STYLES[item.state])


def _print_module(console: Console, number: int, module: ModuleStatus, items: Table) -> None:
    heading = f"\n{number}. {module.title}"
    console.print(Text.assemble((heading, "bold"), (f"  {module.done}/{module.total}", "dim")))
    if module.lesson:
        console.print(Padding(module.lesson, INDENT, expand=False))
    console.print(Padding(items, INDENT, expand=False))
    if module.reading:
        reading = _("Read afterwards: {pages}", pages=", ".join(module.reading))
        console.print(Padding(reading, INDENT, style="dim", expand=False))


def _print_next_step(console: Console, status: CourseStatus) -> None:
    console.print(_("Done: {done} of {total}.", done=status.done, total=status.total))
    if status.next:
        console.print(_("Next: {title}", title=status.next.title))
        console.print(f"  {status.next.command}", style="bold")
    else:
        console.print(_("You have finished the course."), style="green")

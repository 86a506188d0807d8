"""Show the gradebook and the class's mistakes in the terminal."""

from collections.abc import Iterable
from pathlib import Path

from rich.console import Console
from rich.progress import track
from rich.table import Column, Table

from stand.engine.result import normalize_text
from stand.grade.gradebook import Gradebook
from stand.grade.mistakes import Mistake
from stand.i18n import _

MAX_ROW_COUNT = 100
MAX_MISTAKE_COUNT = 10
MAX_TEXT_LENGTH = 100
MIN_TRACKED_FILE_COUNT = 5000  # fewer take under a second


def track_files(paths: list[Path]) -> Iterable[Path]:
    console = Console(stderr=True)
    if len(paths) < MIN_TRACKED_FILE_COUNT or not console.is_terminal:
        return paths
    return track(paths, _("reading the results"), console=console, transient=True)


def print_grades(gradebook: Gradebook, mistakes: list[Mistake], result_count: int) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    numbers = (Column(title, justify="right") for title in (_("submitted"), _("average")))
    table = Table(_("student"), *numbers, box=None, pad_edge=False)
    for row in gradebook.rows[:MAX_ROW_COUNT]:
        table.add_row(row.student, str(len(row.scores)), f"{gradebook.get_average(row):.0f}")
    if len(gradebook.rows) > MAX_ROW_COUNT:
        table.add_row(_("{count} more", count=len(gradebook.rows) - MAX_ROW_COUNT))
    console.print(table)
    console.print()
    if mistakes:
        console.print(_("What the class got wrong most, at the first attempt:"), style="bold")
    else:
        console.print(_("No first attempt has a wrong answer."))
    for mistake in mistakes[:MAX_MISTAKE_COUNT]:
        console.print(f"  {_format_mistake(mistake)}", soft_wrap=True)
    console.print()
    totals = _(
        "Results: {results}. Students: {students}. Items: {items}.",
        results=result_count,
        students=len(gradebook.rows),
        items=len(gradebook.items),
    )
    console.print(totals)


def _format_mistake(mistake: Mistake) -> str:
    parts = (" ".join(mistake.item), _(mistake.phase), _(mistake.question))
    text = _(
        "{wrong} of {total}: {question}",
        wrong=mistake.wrong_count,
        total=mistake.answer_count,
        question=" / ".join(_shorten_text(part) for part in parts if part),
    )
    [(answer, count)] = mistake.wrong_answers.most_common(1)
    if answer:
        answer = _shorten_text(answer)
        text += " " + _("(most often {answer}: {count})", answer=f'"{answer}"', count=count)
    return text


def _shorten_text(text: str) -> str:
    return normalize_text(text[:MAX_TEXT_LENGTH])

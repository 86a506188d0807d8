"""A flame graph in the terminal, with the functions that have the most time of their own."""

from collections import defaultdict
from collections.abc import Iterator

from rich.console import Console
from rich.table import Table
from rich.text import Text

from stand.i18n import _
from stand.profile.export import HOT_SPOT_COUNT
from stand.profile.model import Node, Profile

MIN_BAR_WIDTH = 2
APPLICATION_STYLE, LIBRARY_STYLE = "black on sandy_brown", "black on light_steel_blue"


def print_profile(profile: Profile, *, all_frames: bool) -> None:
    console = Console(markup=False, highlight=False)
    console.print(profile.describe_load())
    if not profile.stacks:
        return
    console.print()
    for row in draw_flame_graph(profile.build_tree(all_frames=all_frames), console.width):
        console.print(row)
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column(_("Own time"), justify="right", no_wrap=True)
    table.add_column(_("Function"), overflow="fold")
    table.add_column(_("Called from"), overflow="fold")
    for spot in profile.list_hot_spots(HOT_SPOT_COUNT):
        share = spot.seconds / profile.busy_seconds
        table.add_row(f"{share:.1%}", str(spot.frame), str(spot.caller or ""))
    console.print("", table, "")


def draw_flame_graph(root: Node, width: int) -> list[Text]:
    """Return one row for each depth. Each bar starts with `|`, so it is legible without colour."""
    rows: dict[int, Text] = defaultdict(Text)
    for node, depth, start, end in _place_bars(root, 0, 0, width / root.seconds):
        row, bar_width = rows[depth], end - start
        row.pad_right(start - len(row))
        style = APPLICATION_STYLE if node.frame.is_application else LIBRARY_STYLE
        row.append(f"|{node.frame.function}"[:bar_width].ljust(bar_width, "_"), style)
    return list(rows.values())


def _place_bars(
    node: Node, depth: int, start: float, columns_per_second: float
) -> Iterator[tuple[Node, int, int, int]]:
    """Yield each node with its depth, its first column and the column after its last."""
    yield node, depth, round(start), round(start + node.seconds * columns_per_second)
    for child in node.list_children(MIN_BAR_WIDTH / columns_per_second):
        yield from _place_bars(child, depth + 1, start, columns_per_second)
        start += child.seconds * columns_per_second

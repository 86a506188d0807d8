"""A sweep's measured states beside the predicted ones, as plain text."""

from collections.abc import Iterable

from stand.i18n import N_, _
from stand.sweep.grid import Cell, Grid, State

SYMBOLS = {N_("stable"): ".", N_("vulnerable"): "V", N_("collapsed"): "X", None: "?"}
LEGEND = N_("""\
.  stable       recovers from the trigger by itself: load × attempts < capacity
V  vulnerable   healthy until the trigger, down after it: load < capacity < load × attempts
X  collapsed    down with no trigger: capacity < load""")
BOUNDARY_LEGEND = N_("?  on a boundary, where theory makes no prediction")


def render_chart(grid: Grid, cells: list[Cell]) -> str:
    column_width = max(3, *(len(f"{load:g}") + 1 for load in grid.loads))
    width = max(len(_("  predicted")), column_width * len(grid.loads))
    label_width = max(len(_("retries")), len(_("load")))

    def format_line(label: object, measured: str, predicted: str, remark: str) -> str:
        columns = f"{label:>{label_width}} {measured:<{width}}   {predicted:<{width}}"
        return f"{columns}   {remark}".rstrip()

    def format_states(states: Iterable[State | None]) -> str:
        return "".join(SYMBOLS[state].rjust(column_width) for state in states)

    lines = [format_line(_("retries"), _("  measured"), _("  predicted"), _("highest stable load"))]
    for retries in reversed(grid.retries):
        row = [cell for cell in cells if cell.retries == retries]
        measured = format_states(cell.measured_state for cell in row)
        predicted = format_states(cell.predicted for cell in row)
        stable_load = f"{grid.capacity / (1 + retries):.3g}"
        lines.append(format_line(retries, measured, predicted, stable_load))
    loads = "".join(f"{load:g}".rjust(column_width) for load in grid.loads)
    unit = _("orders a second; capacity {capacity:g}", capacity=grid.capacity)
    lines += [format_line(_("load"), loads, loads, unit), "", _(LEGEND)]

    predicted_cells = [cell for cell in cells if cell.predicted]
    if len(predicted_cells) < len(cells):
        lines.append(_(BOUNDARY_LEGEND))
    mismatches = [cell for cell in predicted_cells if cell.measured_state != cell.predicted]
    match_count = len(predicted_cells) - len(mismatches)
    lines += [
        "",
        _(
            "{match_count} of {predicted_cell_count} settings behaved as predicted.",
            match_count=match_count,
            predicted_cell_count=len(predicted_cells),
        ),
    ]
    lines += [
        _(
            "  Load {load:g}, retries {retries}: {measured_state}, not {predicted}; paid "
            "{paid_before:.0%}, then {paid_after:.0%}.",
            load=cell.load,
            retries=cell.retries,
            measured_state=_(cell.measured_state),
            predicted=_(cell.predicted or ""),
            paid_before=cell.paid_before,
            paid_after=cell.paid_after,
        )
        for cell in mismatches
    ]
    return "\n".join(lines)

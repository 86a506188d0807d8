"""The gradebook as a CSV file that Excel opens with a double click."""

import csv
import io
import re

from stand.engine.result import normalize_text
from stand.grade.gradebook import Gradebook
from stand.i18n import _

# The start of a formula. It also counts after `,` or `;`, where Excel in another locale splits.
FORMULA_START = re.compile(r"""(^|[,;])(?=[\s"]*[-=+@＝＋－＠])""")
# Excel would turn `007` into 7, `1-2` into a date, and round a number of over 15 digits.
CONVERTIBLE_TEXT = re.compile(r"(?![1-9]\d{0,10}$)\d[-\d.,:/eE% ]*")


def escape_cell(text: str) -> str:
    """Add an apostrophe where a spreadsheet would evaluate or convert `text`."""
    text = FORMULA_START.sub(r"\1'", normalize_text(text))
    return f"'{text}" if CONVERTIBLE_TEXT.fullmatch(text) else text


def render_csv(gradebook: Gradebook, delimiter: str) -> bytes:
    """Scores are integers, because the decimal separator also depends on the locale."""
    output = io.StringIO()
    writer = csv.writer(output, delimiter=delimiter)
    headings = [escape_cell(f"{kind} {name}") for kind, name in gradebook.items]
    writer.writerow([_("student"), *headings, _("submitted"), _("average")])
    for row in gradebook.rows:
        scores = [round(row.scores[item]) if item in row.scores else "" for item in gradebook.items]
        average = round(gradebook.get_average(row))
        writer.writerow([escape_cell(row.student), *scores, len(row.scores), average])
    return output.getvalue().encode("utf-8-sig")  # without the BOM, Excel assumes a legacy encoding

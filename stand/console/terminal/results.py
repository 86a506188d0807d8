"""The result of a statement. It has the same form for PostgreSQL and for Redis."""

from dataclasses import dataclass, field

MAX_ROW_COUNT = 500

Row = list[str | None]


class StatementError(Exception):
    """An error of the server, or a limit of the console. It ends the script."""

    def __init__(self, message: str, *, code: str = "", detail: str = "", hint: str = "") -> None:
        super().__init__(message)
        self.message, self.code, self.detail, self.hint = message, code, detail, hint


@dataclass
class StatementResult:
    statement: str
    columns: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)  # the first MAX_ROW_COUNT of `row_count`
    row_count: int = 0
    status: str = ""  # such as `UPDATE 8`
    notices: list[str] = field(default_factory=list)
    error: dict[str, str] | None = None  # the attributes of a StatementError

    def add_row(self, row: Row) -> None:
        self.row_count += 1
        if len(self.rows) < MAX_ROW_COUNT:
            self.rows.append(row)

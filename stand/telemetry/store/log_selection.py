"""The SQL that selects a filter's log records in one segment.

Users' values are always bound as parameters. There are four ways to reach the rows:

- the series index, for filters on service, level, status, route, duration and time;
- the full-text index, for filters on text and other fields;
- a list of ids from the series index, if a duration filter leaves few rows to check for text;
- evenly spaced row ids, for a sample.
"""

import json
import sqlite3
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal

from stand.telemetry.filters import LogFilter
from stand.telemetry.store.text_index import build_match_expression

SERIES_COLUMNS = ("service", "level", "status", "route")
# If no more rows than this pass the duration filter, reading them beats the full-text index.
MAX_DIRECT_READ_COUNT = 2000
IN_TIME_RANGE = "logs.time_ns >= :start_ns AND logs.time_ns < :end_ns"


def _hash_id(column: str) -> str:
    """Multiplicative hashing keeps a sample from following a periodic pattern in the traffic."""
    return f"(({column} * 2654435761) % 4294967296 / 4096)"


def get_field_sql(field: str, parameter: str) -> str:
    """Return the SQL for a field's value. `parameter` is bound to the field's name."""
    return f"series.{field}" if field in SERIES_COLUMNS else f"get_field(logs.line, :{parameter})"


class LogSelection:
    def __init__(
        self, connection: sqlite3.Connection, log_filter: LogFilter, start_ns: int, end_ns: int
    ) -> None:
        self._connection = connection
        self._filter = log_filter
        first_id, last_id, min_time_ns, max_time_ns = connection.execute(
            """SELECT min(first_id), max(last_id), min(min_time_ns), max(max_time_ns) FROM batches
            WHERE signal = 'logs' AND max_time_ns >= ? AND min_time_ns < ?""",
            (start_ns, end_ns),
        ).fetchone()
        self.id_count: int = last_id - first_id + 1 if first_id else 0
        self.start_ns: int = max(start_ns, min_time_ns or 0)
        self.end_ns: int = min(end_ns, (max_time_ns or 0) + 1)
        self._parameters: dict[str, Any] = {
            "first_id": first_id,
            "last_id": last_id,
            "start_ns": self.start_ns,
            "end_ns": self.end_ns,
        }
        self.series_condition = self._build_series_condition()
        self.duration_condition = self._build_duration_condition()
        self.line_condition = self._build_line_condition()

    def execute(self, sql: str, **parameters: object) -> sqlite3.Cursor:
        return self._connection.execute(sql, self._parameters | parameters)

    def select_newest(self, limit: int) -> Iterator[tuple[int, str, str, str]]:
        """Yield (time_ns, service, level, line) of at least the newest `limit` records."""
        columns = "SELECT logs.time_ns, series.service, series.level, logs.line"
        order = "ORDER BY logs.time_ns DESC LIMIT :limit"
        if self._access_path == "listed ids":
            yield from self.execute(f"{columns} {self.build_source()} {order}", limit=limit)
            return
        if self._access_path == "text index":
            # Ids follow the order of arrival, which is close to the order of time. The last
            # `limit` arrivals give a lower bound for the time of the newest `limit` records.
            sql = f"{columns} {self.build_source()} ORDER BY log_index.rowid DESC LIMIT :limit"
            rows = self.execute(sql, limit=limit).fetchall()
            if len(rows) == limit:
                recent = LogSelection(self._connection, self._filter, min(rows)[0], self.end_ns)
                sql = f"{columns} {recent.build_source()} {order}"
                rows = recent.execute(sql, limit=limit).fetchall()
            yield from rows
            return
        sql = f"{columns} {self.build_source()} AND series.id = :series_id {order}"
        start_ns = self.start_ns
        for [series_id] in self.execute(
            f"SELECT id FROM log_series AS series WHERE {self.series_condition}"
        ):
            rows = self.execute(sql, series_id=series_id, limit=limit, start_ns=start_ns).fetchall()
            yield from rows
            if len(rows) == limit:
                start_ns = rows[-1][0]

    def build_source(self, stride: int = 1) -> str:
        """Return `FROM ... WHERE ...` for the matching rows, or for one in `stride` of them."""
        # CROSS JOIN makes SQLite keep the order of the tables.
        row_id = "logs.id"
        if self._access_path == "listed ids":
            source = """FROM json_each(:ids) AS ids CROSS JOIN logs ON logs.id = ids.value
                CROSS JOIN log_series AS series WHERE series.id = logs.series_id"""
        elif self._access_path == "text index":
            row_id = "log_index.rowid"
            source = f"""FROM log_index CROSS JOIN logs ON logs.id = log_index.rowid
                CROSS JOIN log_series AS series ON series.id = logs.series_id
                WHERE log_index MATCH :match AND {row_id} BETWEEN :first_id AND :last_id"""
        else:
            source = """FROM log_series AS series CROSS JOIN logs INDEXED BY logs_by_series
                WHERE logs.series_id = series.id"""
        sampling = f" AND {_hash_id(row_id)} % {stride:d} = 0" if stride > 1 else ""
        return f"{source}{sampling} AND {self._row_condition}"

    def build_sample_source(self, stride: int) -> str:
        """Like `build_source`, but it reads one row in each `stride` ids and uses no index."""
        return f"""FROM (
                WITH RECURSIVE steps (id) AS (
                    SELECT :first_id
                    UNION ALL SELECT id + {stride:d} FROM steps WHERE id + {stride:d} <= :last_id
                )
                SELECT id FROM steps
            ) AS steps
            CROSS JOIN logs ON logs.id = steps.id + {_hash_id("steps.id")} % {stride:d}
            CROSS JOIN log_series AS series ON series.id = logs.series_id
            WHERE {self._row_condition}"""

    @property
    def _row_condition(self) -> str:
        conditions = (self.series_condition, self.duration_condition, self.line_condition)
        return " AND ".join([IN_TIME_RANGE, *filter(None, conditions)])

    @cached_property
    def _access_path(self) -> Literal["series index", "text index", "listed ids"]:
        self._parameters["match"] = build_match_expression(self._connection, self._filter)
        if not self._parameters["match"]:
            return "series index"
        if not self.duration_condition:
            return "text index"
        rows = self.execute(
            f"""SELECT logs.id FROM log_series AS series CROSS JOIN logs ON series_id = series.id
            WHERE {self.series_condition} AND {IN_TIME_RANGE} AND {self.duration_condition}
            LIMIT {MAX_DIRECT_READ_COUNT + 1}"""
        ).fetchall()
        self._parameters["ids"] = json.dumps([row_id for [row_id] in rows])
        return "text index" if len(rows) > MAX_DIRECT_READ_COUNT else "listed ids"

    def _bind_value(self, value: object) -> str:
        """Return the name of a new parameter."""
        name = f"value_{len(self._parameters)}"
        self._parameters[name] = value
        return name

    def _build_series_condition(self) -> str:
        conditions = [
            f"series.{column} = :{self._bind_value(value)}"
            for column in ("service", "level", "route")
            if (value := getattr(self._filter, column))
        ]
        if status := self._filter.status:
            conditions.append(f"series.status GLOB :{self._bind_value(status.replace('x', '?'))}")
        return " AND ".join(conditions) or "TRUE"

    def _build_duration_condition(self) -> str:
        bounds = {">=": self._filter.min_duration_ms, "<=": self._filter.max_duration_ms}
        return " AND ".join(
            f"logs.duration_ms {operator} :{self._bind_value(bound)}"
            for operator, bound in bounds.items()
            if bound is not None
        )

    def _build_line_condition(self) -> str:
        """Return the conditions that the series index cannot check, or ""."""
        conditions = []
        if variants := self._filter.text_variants:
            tests = [f"instr(logs.line, :{self._bind_value(text)})" for text in variants]
            conditions.append(f"({' OR '.join(tests)})")
        conditions += [
            f"{get_field_sql(name, self._bind_value(name))} = :{self._bind_value(value)}"
            for name, value in self._filter.field_conditions
        ]
        return " AND ".join(conditions)

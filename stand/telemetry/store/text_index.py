"""The terms of the full-text index of log lines.

SQLite's trigram tokenizer indexes every run of three characters, so the index finds the lines
that may contain a substring. To let the same lookup test `user_id = 42`, each such pair is hashed
into a marker of three private-use characters, which is appended to the indexed text. The index only
narrows the candidates: every condition is then checked against the row.
"""

import re
import sqlite3
import struct
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

from stand.telemetry.filters import LogFilter
from stand.telemetry.models import STREAM_LABELS

TERM_LENGTH = 3
MAX_TERM_COUNT = 64
MAX_ID_TERM_COUNT = 8  # a few trigrams of a random id already exclude almost every line

_PRIVATE_USE_PLANE = 0xF0000
_LAST_CHARACTER = "\U0010ffff"
# An id or a timestamp appears in the line as is, so the line's own trigrams find it. Markers for
# such unique values would make the index much larger.
_MIN_ID_LENGTH = 24
_IDENTIFIER = re.compile(r"[0-9A-Za-z:+._-]+")


def _is_identifier(name: str, value: str) -> bool:
    return (
        len(value) >= _MIN_ID_LENGTH
        and name not in STREAM_LABELS
        and bool(_IDENTIFIER.fullmatch(value))
    )


@lru_cache(maxsize=2048)
def _get_marker(name: str, value: str) -> str:
    digest = blake2b(f"{name}={value}".encode(), digest_size=6).digest()
    return "".join([chr(_PRIVATE_USE_PLANE + code) for code in struct.unpack("<3H", digest)])


def build_document(line: str, fields: Iterable[tuple[str, str]]) -> str:
    """Return the text to index for a line and its (name, value) pairs."""
    markers = [
        _get_marker(name[:100], value[:100])
        for name, value in fields
        if value and not _is_identifier(name, value)
    ]
    # The tokenizer stops at NUL. The padding makes each character of the line start a trigram.
    return line.replace("\0", " ") + "  " + "".join(markers)


def get_status_class(status: str) -> str:
    return f"{status[0]}xx" if len(status) == 3 else ""


def build_match_expression(connection: sqlite3.Connection, log_filter: LogFilter) -> str:
    """Return an FTS5 query, or "" if the index cannot narrow the filter's text or fields."""
    clauses = [_match_field(name, value) for name, value in log_filter.field_conditions]
    alternatives = [_match_text(connection, text) for text in log_filter.text_variants]
    if alternatives and all(alternatives):
        clauses.append(f"({' OR '.join(alternatives)})")
    if not clauses:
        return ""
    series_conditions = {
        "service": log_filter.service,
        "level": log_filter.level,
        "route": log_filter.route,
        "status class" if "x" in log_filter.status else "status": log_filter.status,
    }
    clauses += [_match_field(name, value) for name, value in series_conditions.items() if value]
    return " AND ".join(clauses)


def _match_field(name: str, value: str) -> str:
    if _is_identifier(name, value):
        return _match_trigrams(value, MAX_ID_TERM_COUNT)
    return _quote_term(_get_marker(name[:100], value[:100]))


def _match_text(connection: sqlite3.Connection, text: str) -> str:
    if len(text) >= TERM_LENGTH:
        return _match_trigrams(text, MAX_TERM_COUNT)
    # Shorter text matches the indexed trigrams that start with it, unless there are too many.
    terms: list[str] = []
    lower_bound = text
    while row := connection.execute(
        "SELECT term FROM log_terms WHERE term >= ? AND term <= ? LIMIT 1",
        (lower_bound, text + _LAST_CHARACTER * TERM_LENGTH),
    ).fetchone():
        terms.append(row[0])
        lower_bound = row[0] + "\x01"
        if len(terms) > MAX_TERM_COUNT // 4:
            return ""
    return f"({' OR '.join(map(_quote_term, terms or [text.ljust(TERM_LENGTH)]))})"


def _match_trigrams(text: str, max_count: int) -> str:
    starts = range(len(text) - TERM_LENGTH + 1)
    terms = list(dict.fromkeys(text[start : start + TERM_LENGTH] for start in starts))
    stride = len(terms) // max_count + 1
    return f"({' AND '.join(map(_quote_term, terms[::stride]))})"


def _quote_term(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'

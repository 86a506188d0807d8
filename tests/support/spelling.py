"""Reject misspelt names in queries of metrics, logs and spans.

A query with a misspelt name matches nothing, so `assert not stand.get_logs(levle="ERROR")` would
always pass. A name is accepted if it occurs in the queried data or in the source of the services.
"""

import ast
import re
from functools import cache
from pathlib import Path

import redis

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("shop", "payment", "servicekit", "stand/console", "stand/telemetry")
# Produced by libraries, so the source need not contain them.
LIBRARY_NAMES = {
    *("ts", "level", "msg", "exception", "DEBUG", "INFO", "WARNING", "ERROR", "+Inf", "gateway"),
    *("GET", "HEAD", "POST", "PUT", "DELETE", "SELECT", "INSERT", "UPDATE", "DEL"),
}


@cache
def _read_source_names():
    """Return the services' string literals and keyword names, and their f-string prefixes."""
    names, prefixes = set(LIBRARY_NAMES), set()
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            match node:
                case ast.Constant(value=str(name)) | ast.keyword(arg=str(name)):
                    names.add(name)
                case ast.JoinedStr(values=[ast.Constant(value=prefix), ast.FormattedValue()]):
                    prefixes.add(prefix)
    return names, prefixes


def is_in_source(name):
    names, prefixes = _read_source_names()
    if name in names or re.fullmatch(r"[\d.]+", name):
        return True
    if name.isupper() and hasattr(redis.Redis, name.lower()):
        return True
    if server_span := re.fullmatch(r"([A-Z]+) (/.*)", name):
        return all(map(is_in_source, server_span.groups()))
    if name.startswith("/"):  # a router's prefix and a route's path are separate literals
        prefixes = {prefix for prefix in names if prefix.startswith("/")}
    return any(
        name.startswith(prefix) and name.removeprefix(prefix) in names for prefix in prefixes
    )


def check_spelling(kind, name, observed):
    """Fail unless `name` is among the `observed` names of its `kind` or in the source."""
    assert name in observed or is_in_source(name), (
        f"unknown {kind} {name!r}: it is neither in the data nor in the source of the services"
    )


class LogLine(dict):
    """A parsed log line whose optional lookups, `get` and `in`, reject a misspelt field."""

    def __contains__(self, field):
        check_spelling("log field", field, self.keys())
        return super().__contains__(field)

    def get(self, field, default=None):
        return self[field] if field in self else default

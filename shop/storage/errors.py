"""The one place where errors of PostgreSQL and Redis are classified and reported.

Operating a server can cause almost any of its errors: an added constraint, a trigger or a changed
column type fails a statement that was correct. So every driver error becomes a `StorageError`.
Required work lets it propagate as a 503. Optional work (cache, limiters) catches it and continues.

Signals: `shop_storage_errors_total` by `server` and `kind`; the server's own message in the log
field `storage_error`: on the request's line, or for background work in a `storage error` warning.
"""

import math
import re
import time
from typing import Literal, get_args

import asyncpg
import redis
from pgqueuer.domain.errors import DuplicateJobError, SchemaDriftError
from prometheus_client import Counter
from structlog.contextvars import get_contextvars

from servicekit.telemetry.logs import log
from servicekit.telemetry.metrics import init_counter
from servicekit.telemetry.request_context import bind_log_fields

Server = Literal["postgres", "redis"]
ErrorKind = Literal[
    "connection", "resources", "locks", "failover", "credentials", "schema", "other"
]

# pgqueuer raises these in place of a unique violation, and for tables that it cannot upgrade.
QUEUE_ERRORS = (DuplicateJobError, SchemaDriftError)
POSTGRES_ERRORS = (
    OSError,
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    *QUEUE_ERRORS,
)
REDIS_ERRORS = (OSError, redis.RedisError)

# SQLSTATE codes, and their two-character classes. A code takes precedence over its class.
SQLSTATES: dict[ErrorKind, set[str]] = {
    # Connection exception, operator intervention (shutdown, crash), idle transaction timeouts.
    "connection": {"08", "57", "25P03", "25P04"},
    # Disk, memory or connections exhausted; a program limit; an I/O error; a sequence at its limit.
    "resources": {"53", "54", "58", "72", "2200H"},
    # Deadlock or serialization failure, lock_timeout, statement_timeout.
    "locks": {"40", "55", "57014"},
    # A read-only server, or one that is starting or recovering.
    "failover": {"25006", "57P03"},
    # Authentication failed, or a privilege is missing.
    "credentials": {"28", "42501"},
    # A missing or changed database, table, column, constraint, trigger or prepared statement.
    "schema": {"0A", "22", "23", "26", "3D", "3F", "42", "P0"},
}
# The first word of a Redis error reply.
REDIS_ERROR_CODES: dict[ErrorKind, set[str]] = {
    "resources": {"OOM", "MISCONF", "IOERR"},
    "locks": {"BUSY"},
    "failover": {
        *("READONLY", "MASTERDOWN", "NOREPLICAS", "LOADING", "UNBLOCKED"),
        *("CLUSTERDOWN", "MOVED", "ASK", "TRYAGAIN"),
    },
    "credentials": {"NOAUTH", "WRONGPASS", "NOPERM", "DENIED"},
    "schema": {"WRONGTYPE", "CROSSSLOT"},
}

WARNING_INTERVAL_SECONDS = 10  # for each server and kind, because background work retries often

ERRORS = init_counter(
    Counter("shop_storage_errors_total", "Errors from PostgreSQL and Redis.", ["server", "kind"]),
    get_args(Server),
    get_args(ErrorKind),
)
_last_warned_at: dict[tuple[Server, ErrorKind], float] = {}


def classify_postgres_error(error: BaseException) -> ErrorKind:
    if isinstance(error, QUEUE_ERRORS):
        return "schema"
    if not isinstance(error, asyncpg.PostgresError):
        return "connection"
    sqlstate = error.sqlstate or ""
    return _find_kind(SQLSTATES, sqlstate) or _find_kind(SQLSTATES, sqlstate[:2]) or "other"


def classify_redis_error(error: BaseException) -> ErrorKind:
    if kind := _find_kind(REDIS_ERROR_CODES, _get_redis_error_code(error)):
        return kind
    if isinstance(error, redis.exceptions.MaxClientsReachedError):
        return "resources"
    if isinstance(error, redis.AuthenticationError):
        return "credentials"
    return "other" if isinstance(error, redis.ResponseError) else "connection"


def report_postgres_error(error: BaseException) -> ErrorKind:
    kind = classify_postgres_error(error)
    # Not str(error): it appends the DETAIL line, which can contain a row with a password hash.
    message = getattr(error, "message", None) or str(error)
    _report_error("postgres", kind, getattr(error, "sqlstate", None), error, message)
    return kind


def report_redis_error(error: BaseException) -> ErrorKind:
    kind = classify_redis_error(error)
    # Some replies repeat the command's arguments, and a session key contains the token.
    message = re.sub(r"session:[\w-]+", "session:<token>", str(error))
    _report_error("redis", kind, _get_redis_error_code(error), error, message)
    return kind


def _get_redis_error_code(error: BaseException) -> str:
    return getattr(error, "status_code", None) or ""


def _find_kind(codes_by_kind: dict[ErrorKind, set[str]], code: str) -> ErrorKind | None:
    return next((kind for kind, codes in codes_by_kind.items() if code in codes), None)


def _report_error(
    server: Server, kind: ErrorKind, code: str | None, error: BaseException, message: str
) -> None:
    ERRORS.labels(server, kind).inc()
    description = f"{server}: {code or type(error).__name__}: {message or 'no response'}"
    bind_log_fields(storage_error=description)
    if "request_id" in get_contextvars():
        return
    now = time.monotonic()
    if now - _last_warned_at.get((server, kind), -math.inf) >= WARNING_INTERVAL_SECONDS:
        _last_warned_at[server, kind] = now
        log.warning("storage error", server=server, kind=kind, storage_error=description)

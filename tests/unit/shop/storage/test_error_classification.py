import asyncpg
import pytest
from redis._parsers import BaseParser

from servicekit.telemetry.request_context import start_request_context
from shop.storage.errors import (
    classify_postgres_error,
    classify_redis_error,
    report_postgres_error,
    report_redis_error,
)


@pytest.mark.parametrize(
    ("error_type", "expected"),
    [
        (ConnectionRefusedError, "connection"),
        (asyncpg.InterfaceError, "connection"),
        (asyncpg.AdminShutdownError, "connection"),
        (asyncpg.IdleInTransactionSessionTimeoutError, "connection"),
        (asyncpg.DiskFullError, "resources"),
        (asyncpg.TooManyConnectionsError, "resources"),
        (asyncpg.PostgresIOError, "resources"),
        (asyncpg.SequenceGeneratorLimitExceededError, "resources"),
        (asyncpg.DeadlockDetectedError, "locks"),
        (asyncpg.SerializationError, "locks"),
        (asyncpg.LockNotAvailableError, "locks"),
        (asyncpg.QueryCanceledError, "locks"),
        (asyncpg.ReadOnlySQLTransactionError, "failover"),
        (asyncpg.CannotConnectNowError, "failover"),
        (asyncpg.InvalidPasswordError, "credentials"),
        (asyncpg.InsufficientPrivilegeError, "credentials"),
        (asyncpg.UndefinedColumnError, "schema"),
        (asyncpg.InvalidCachedStatementError, "schema"),
        (asyncpg.InvalidCatalogNameError, "schema"),
        (asyncpg.CheckViolationError, "schema"),
        (asyncpg.DataCorruptedError, "other"),
    ],
)
def test_a_postgres_error_is_classified_by_sqlstate(error_type, expected):
    assert classify_postgres_error(error_type("message")) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("OOM command not allowed when used memory > 'maxmemory'.", "resources"),
        ("MISCONF Redis is configured to save RDB snapshots", "resources"),
        ("ERR max number of clients reached", "resources"),
        ("BUSY Redis is busy running a script.", "locks"),
        ("LOADING Redis is loading the dataset in memory", "failover"),
        ("READONLY You can't write against a read only replica.", "failover"),
        ("MASTERDOWN Link with MASTER is down", "failover"),
        ("NOREPLICAS Not enough good replicas to write.", "failover"),
        ("NOAUTH Authentication required.", "credentials"),
        ("WRONGPASS invalid username-password pair", "credentials"),
        ("NOPERM User default has no permissions to run the 'get' command", "credentials"),
        ("WRONGTYPE Operation against a key holding the wrong kind of value", "schema"),
        ("ERR unknown command 'GET'", "other"),
    ],
)
def test_a_redis_error_is_classified_by_its_code(reply, expected):
    assert classify_redis_error(BaseParser.parse_error(reply)) == expected


async def test_a_logged_error_contains_no_session_token_and_no_row():
    fields = start_request_context().fields
    report_redis_error(BaseParser.parse_error("ERR unknown command 'GET', args: 'session:c0ffee'"))
    assert fields["storage_error"] == "redis: ERR: unknown command 'GET', args: 'session:<token>'"

    message = {"C": "23514", "M": "check failed", "D": "Failing row contains ($2b$12$hash)."}
    report_postgres_error(asyncpg.PostgresError.new(message))
    assert fields["storage_error"] == "postgres: 23514: check failed"

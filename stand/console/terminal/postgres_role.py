"""The restricted role, its privileges on the shop's tables, and the connections of a script."""

from contextlib import suppress
from pathlib import Path

from stand.console.terminal.postgres_connection import PostgresConnection
from stand.console.terminal.results import StatementError
from stand.faults.servers import ADMIN_SETTINGS, PASSWORD, SHOP_DATABASE, SUPERUSER

ROLE = "stand_console"
SET_UP_ROLE = Path(__file__).with_name("role.sql").read_text(encoding="utf-8")
TOO_MANY_CONNECTIONS = "53300"

# An allowlist: lab_journal has the hidden fault, and provider_settings has the API key.
TABLES = (
    *("categories", "products", "users", "orders", "order_items", "checkouts"),
    *("unsettled_orders", "idempotency_keys", "order_payments", "unmatched_charges"),
    *("pgqueuer", "pgqueuer_log"),
)
# The oid of each of TABLES, of its indexes and of its sequences. It takes no lock.
SELECT_RELATIONS = f"""WITH tables AS (
        SELECT oid FROM pg_class
        WHERE relnamespace = 'public'::regnamespace AND relname = ANY ('{{{",".join(TABLES)}}}'))
    SELECT oid FROM tables
    UNION SELECT indexrelid FROM pg_index WHERE indrelid IN (TABLE tables)
    UNION SELECT objid FROM pg_depend
        WHERE classid = 'pg_class'::regclass AND refclassid = classid
            AND refobjid IN (TABLE tables)"""
# The queue's writable columns have a fixed size, so that an UPDATE cannot fill the disk.
SELECT_MISSING_GRANTS = f"""SELECT format('GRANT %s ON %s TO {ROLE}', CASE
        WHEN relkind = 'S' THEN 'SELECT, UPDATE'
        WHEN relname = 'pgqueuer' THEN
            'SELECT, MAINTAIN, DELETE, UPDATE (execute_after, status, priority, attempts)'
        ELSE 'SELECT, MAINTAIN' END, oid::regclass)
    FROM pg_class WHERE oid IN ({SELECT_RELATIONS}) AND relkind IN ('r', 'S')
        AND NOT has_table_privilege('{ROLE}', oid, 'SELECT')"""


async def connect_as_superuser(address: str, **settings: str) -> PostgresConnection:
    """It connects even when `max_connections` is reached: see stand/runtime/psql.py."""
    try:
        return await _connect(address, SUPERUSER, ADMIN_SETTINGS | settings)
    except StatementError as error:
        if error.code != TOO_MANY_CONNECTIONS:
            raise
    return await _connect(address, SUPERUSER, ADMIN_SETTINGS | settings, replication="database")


async def connect_as_role(address: str, superuser: PostgresConnection) -> PostgresConnection:
    """Set up ROLE, and log in as it. SET ROLE would not do, because a session can undo that."""
    await superuser.fetch_values(SET_UP_ROLE)
    try:
        return await _connect(address, ROLE, {})
    except StatementError as error:
        if error.code != TOO_MANY_CONNECTIONS:
            raise
    await superuser.fetch_values(f"ALTER ROLE {ROLE} REPLICATION")  # only for the login
    try:
        return await _connect(address, ROLE, {}, replication="database")
    finally:
        await superuser.fetch_values(f"ALTER ROLE {ROLE} NOREPLICATION")


async def grant_table_privileges(superuser: PostgresConnection) -> bool:
    """GRANT needs a lock, so a locked table is skipped. Returns whether none was skipped."""
    grants = await superuser.fetch_values(SELECT_MISSING_GRANTS)
    granted_count = 0
    for grant in grants:
        with suppress(StatementError):
            await superuser.fetch_values(f"SET LOCAL lock_timeout = '20ms'; {grant}")
            granted_count += 1
    return granted_count == len(grants)


async def _connect(
    address: str, role: str, settings: dict[str, str], **login: str
) -> PostgresConnection:
    login |= {"user": role, "password": PASSWORD, "database": SHOP_DATABASE}
    settings = settings | {"client_encoding": "UTF8"}
    settings.pop("application_name", None)
    return await PostgresConnection.connect(address, settings, application_name="console", **login)

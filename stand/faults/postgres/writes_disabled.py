"""The server was made read-only, for maintenance or by a guard against a full disk, and left so.

Reads work and every write fails. The setting is in postgresql.auto.conf, so it survives a restart.
"""

from stand.errors import StandError
from stand.faults.fault import Fault, FaultContext
from stand.faults.postgres._jobs import wait_for_onset
from stand.i18n import _

SETTING = "default_transaction_read_only"
SELECT_SYSTEM_VALUE = f"""SELECT setting FROM pg_file_settings
    WHERE name = '{SETTING}' AND sourcefile LIKE '%postgresql.auto.conf'
    ORDER BY seqno DESC LIMIT 1"""
IS_OVERRIDDEN = f"""SELECT true FROM pg_db_role_setting, unnest(setconfig) assignment
    WHERE starts_with(assignment, '{SETTING}=') AND setrole IN (0, current_user::regrole::oid)
        AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))"""


class WritesDisabled(Fault):
    async def prepare_undo(self, context: FaultContext) -> str | None:
        """The value of an earlier ALTER SYSTEM, or None."""
        async with context.servers.connect_postgres() as connection:
            if await connection.fetchval(IS_OVERRIDDEN):
                raise StandError(
                    _(
                        "your {setting} for the database or role would hide this fault: reset it",
                        setting=SETTING,
                    )
                )
            value: str | None = await connection.fetchval(SELECT_SYSTEM_VALUE)
        return value

    async def inject_fault(self, context: FaultContext, undo_data: str | None) -> None:
        await _set_system_value(context, "on")

    async def undo_fault(self, context: FaultContext, undo_data: str | None) -> None:
        await _set_system_value(context, undo_data)


async def _set_system_value(context: FaultContext, value: str | None) -> None:
    async with context.servers.connect_postgres() as connection:
        literal = await connection.fetchval("SELECT quote_literal($1::text)", value)
        await connection.execute(f"ALTER SYSTEM SET {SETTING} = {literal or 'DEFAULT'}")
        loaded_at = await connection.fetchval("SELECT pg_conf_load_time()")
        await connection.execute("SELECT pg_reload_conf()")
        await wait_for_onset(
            lambda: connection.fetchval("SELECT pg_conf_load_time() != $1", loaded_at)
        )

"""The command line of psql, which connects even when `max_connections` is reached.

PostgreSQL reserves its last connections for superusers, but the shop is one too. A replication
connection counts against `max_wal_senders` instead, and it also accepts SQL.
"""

import shlex

from stand.i18n import _


def build_psql_arguments(*psql_command: str) -> list[str]:
    """Wrap `psql_command` in a shell script, to which the user's arguments can be appended."""
    psql = shlex.join(psql_command)
    notice = _("PostgreSQL has no free connection, so psql uses a replication connection.")
    script = f"""
        if {psql} -X -w -c '' < /dev/null 2>&1 | grep -q 'too many clients'; then
          echo {shlex.quote(notice)} >&2
          exec {psql} -d 'dbname=shop replication=database' "$@"
        fi
        exec {psql} "$@"
    """
    return ["/bin/sh", "-c", script, "psql"]

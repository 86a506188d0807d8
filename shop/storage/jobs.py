"""The job queue. pgqueuer's table is in the shop's database, so a job commits with its order."""

import re
from collections.abc import Collection
from typing import Any, Literal, get_args

from pgqueuer import AsyncpgDriver, Queries

from servicekit.telemetry.leaf_spans import PRODUCER, LeafSpan, get_span_template
from servicekit.telemetry.request_context import bind_log_fields
from servicekit.telemetry.traces import propagator
from shop.storage.connection import Connection, Row

JobKind = Literal["pay", "mail"]
JOB_KINDS: tuple[JobKind, ...] = get_args(JobKind)

IS_UNFINISHED = "status IN ('queued', 'picked')"
ORDER_ID_PATTERN = re.compile(rb"\d{1,18}")


def parse_order_id(payload: bytes | None) -> int | None:
    """Return the order id in a job's payload, or None if the payload is malformed."""
    return int(payload) if payload and ORDER_ID_PATTERN.fullmatch(payload) else None


async def enqueue_job(connection: Connection, kind: JobKind, order_id: int) -> None:
    trace_headers: dict[str, str] = {}
    propagator.inject(trace_headers)
    with LeafSpan(get_span_template(f"enqueue {kind}", PRODUCER)):
        await _get_queries(connection).enqueue(
            kind, b"%d" % order_id, dedupe_key=f"{kind}:{order_id}", headers=trace_headers
        )
    bind_log_fields(queued=kind)


async def count_unfinished_jobs(connection: Connection, kind: JobKind) -> int:
    statement = f"SELECT count(*) FROM pgqueuer WHERE entrypoint = $1 AND {IS_UNFINISHED}"
    return int(await connection.fetchval(statement, kind))


async def get_queue_statistics(connection: Connection) -> list[Row]:
    """Return one row for each job kind."""
    return await connection.fetch(
        f"""SELECT kind, count(*) FILTER (WHERE {IS_UNFINISHED}) AS depth,
            coalesce(date_part('epoch', now() - min(created) FILTER (WHERE {IS_UNFINISHED})), 0)
                AS oldest_age_seconds,
            count(*) FILTER (WHERE status = 'failed') AS dead_letter_count
        FROM unnest($1::text[]) kind LEFT JOIN pgqueuer ON entrypoint = kind GROUP BY kind""",
        JOB_KINDS,
    )


async def list_dead_letters(connection: Connection) -> list[dict[str, Any]]:
    """`order_id` is None for a job whose payload is malformed."""
    rows = await connection.fetch(
        """SELECT id, entrypoint, payload, attempts, updated
        FROM pgqueuer WHERE status = 'failed' ORDER BY id"""
    )
    return [
        {
            "id": row["id"],
            "kind": row["entrypoint"],
            "order_id": parse_order_id(row["payload"]),
            "attempts": row["attempts"] + 1,
            "failed_at": row["updated"],
        }
        for row in rows
    ]


async def replay_dead_letters(connection: Connection, job_ids: Collection[int] | None) -> int:
    """Requeue the dead letters in `job_ids`, or all of them with None. Return their number."""
    dead_ids = {job["id"] for job in await list_dead_letters(connection)}
    selected_ids = dead_ids if job_ids is None else dead_ids.intersection(job_ids)
    await _get_queries(connection).requeue_jobs(sorted(selected_ids))
    return len(selected_ids)


async def delete_dead_letters(connection: Connection, after_order_id: int) -> int:
    """Delete the dead letters of orders after `after_order_id`. Return their number."""
    job_ids = [
        job["id"]
        for job in await list_dead_letters(connection)
        if job["order_id"] is not None and job["order_id"] > after_order_id
    ]
    await connection.execute(
        "DELETE FROM pgqueuer WHERE status = 'failed' AND id = ANY($1::bigint[])", job_ids
    )
    return len(job_ids)


async def delete_old_job_log(connection: Connection) -> None:
    """pgqueuer logs every state change of every job, and never deletes the log."""
    await connection.execute(
        "DELETE FROM pgqueuer_log WHERE created < now() - interval '5 minutes'"
    )


def _get_queries(connection: Connection) -> Queries:
    return Queries(AsyncpgDriver(connection.driver_connection))

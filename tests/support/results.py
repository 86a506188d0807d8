"""Results for the tests of grading and of the course."""

from datetime import UTC, datetime, timedelta

from stand.engine.result import Result

FIRST_TIME = datetime(2026, 9, 1, tzinfo=UTC)


def make_result(student="Anna", item="retry-storm", *, minute=0, **fields):
    fields = {"kind": "drill", "passed": True, "score": 100} | fields
    finished_at = FIRST_TIME + timedelta(minutes=minute)
    return Result(student=student, item=item, finished_at=finished_at, **fields)

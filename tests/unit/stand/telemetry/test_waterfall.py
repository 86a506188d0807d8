"""The waterfall's layout, and the failure patterns that it marks."""

import pytest

from stand.telemetry.waterfall import build_waterfall
from tests.support.spans import make_span


def make_call(span_id, start_ms, end_ms, path, status):
    attributes = {"http.url": f"http://payment:8001{path}"}
    fields = {"kind": "client", "status": status, "attributes": attributes}
    return make_span(span_id, "root", start_ms, end_ms, "POST", **fields)


def get_annotations(*spans):
    rows = build_waterfall([make_span("root", None, 0, 2000), *spans]).rows
    return {row.span.span_id: row.annotations for row in rows if row.annotations}


def test_rows_are_depth_first_and_bars_span_the_whole_trace(random):
    spans = [
        make_span("root", None, 0, 500),
        make_span("first", "root", 100, 200),
        make_span("nested", "first", 400, 1000),
        make_span("second", "root", 250, 500),
    ]
    rows = build_waterfall(random.sample(spans, len(spans))).rows
    assert [(row.span, row.depth) for row in rows] == list(zip(spans, [0, 1, 2, 1], strict=True))
    assert (rows[2].start_fraction, rows[2].width_fraction) == pytest.approx((0.4, 0.6))


def test_orphans_cycles_and_deep_chains_show_every_span_once():
    spans = [
        make_span("orphan", "lost", 0, 0),
        make_span("a", "b", 0, 0),
        make_span("b", "a", 0, 0),
    ]
    spans += [make_span(str(index), str(index - 1), 0, 0) for index in range(2000)]
    rows = build_waterfall(spans).rows
    assert sorted(row.span.span_id for row in rows) == sorted(span.span_id for span in spans)


def test_retries_and_zombie_work_are_marked():
    assert get_annotations(
        make_call("first", 0, 1000, "/pay", "error"),
        make_span("zombie", "first", 1, 3000),
        make_call("second", 1000, 1100, "/pay", "unset"),
        make_span("on time", "second", 1001, 1101),
        make_call("mail", 1100, 1200, "/mail", "error"),
    ) == {
        "first": ["attempt 1/2"],
        "zombie": ["outlives parent by 2.00 s"],
        "second": ["attempt 2/2"],
    }


def test_only_a_long_pool_wait_and_an_often_repeated_statement_are_marked():
    def make_queries(statement, count):
        attributes = {"db.system": "postgresql", "db.statement": statement}
        return [
            make_span(
                f"{statement}{index}", "root", index, index + 1, "SELECT", attributes=attributes
            )
            for index in range(1, count + 1)
        ]

    assert get_annotations(
        make_span("quick", "root", 0, 1, "db.pool.getconn"),
        make_span("slow", "root", 0, 900, "db.pool.getconn"),
        *make_queries("items", 5),
        *make_queries("orders", 2),
    ) == {"slow": ["pool wait"]} | {f"items{n}": [f"N+1 {n}/5"] for n in range(1, 6)}

import json

import pytest

pytestmark = pytest.mark.slow


def test_the_benchmark_measures_every_case_on_a_temporary_stand(stand):
    orders = stand.run_sql("SELECT count(*) FROM orders")
    arguments = ("bench", "retry_budget=0.1", "--rounds", 1, "--seconds", 0.2, "--json")
    report = json.loads(stand.run_cli(*arguments, DATABASE_URL=stand.database_url).stdout)
    assert len(report["cases"]) == 6
    assert all(case["cpu_us"] > 0 for case in report["cases"].values())
    assert report["knobs"] == {"retry_budget": 0.1}
    assert report["telemetry"]["spans"]["delivered"] > report["telemetry"]["logs"]["delivered"] > 0
    assert stand.run_sql("SELECT count(*) FROM orders") == orders
    assert stand.get_counter_increase("http_requests_total") == 0

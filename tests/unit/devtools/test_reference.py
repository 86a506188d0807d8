import re

import pytest

from devtools import reference
from stand.envfile import read_env
from stand.runtime.compose_config import VARIABLE

EXAMPLE = read_env(reference.ROOT / ".env.example")
IN_COMPOSE = VARIABLE.findall((reference.ROOT / "compose.yaml").read_text())
# Addresses that are only ever changed to connect the services manually.
INTERNAL_VARIABLES = {"SHOP_URL", "SIDECAR_URL", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"}


@pytest.mark.parametrize("name", reference.RENDERERS)
def test_generated_file_matches_the_declarations(name):
    written = (reference.ROOT / name).read_text(encoding="utf-8")
    assert written == reference.RENDERERS[name](), "run: python -m devtools.reference"


def test_every_variable_in_compose_is_in_the_example_with_the_same_default():
    # A variable that falls back to another one is empty in the example.
    defaults = {(name, VARIABLE.sub("", word)) for name, sign, word in IN_COMPOSE if sign == "-"}
    assert {pair for pair in defaults if pair[0] not in INTERNAL_VARIABLES} <= EXAMPLE.items()


def test_every_knob_reaches_a_container():
    assert {knob.name for knob in reference.list_knob_variables()} <= {
        name for name, _, _ in IN_COMPOSE
    }


def test_the_example_is_plain_lines_that_students_can_grep():
    lines = (reference.ROOT / ".env.example").read_text().splitlines()
    assert all(re.fullmatch(r"|#.*|[A-Z_]+=[^\s\"'#]*", line) for line in lines)
    assert (EXAMPLE["PAYMENT_TIMEOUT"], EXAMPLE["CACHE_ENABLED"]) == ("10", "0")


def test_no_new_metric_starts_with_a_name_that_lessons_grep_for():
    grepped = (
        *("http_requests_total", "http_request_duration_seconds", "http_requests_in_progress"),
        *("shop_db_pool_size", "shop_db_pool_available", "shop_db_pool_waiting"),
        *("shop_db_connection_wait_seconds", "shop_cache_requests_total"),
        *("shop_orders_created_total", "shop_payment_requests_total"),
        *("shop_payment_duration_seconds", "payment_requests_total", "payment_duration_seconds"),
    )
    names = [name for name, *_ in reference.list_metrics()]
    assert sorted(name for name in names if name.startswith(grepped)) == sorted(grepped)

"""The limits on a file that is started by its path, and the examples in the instructors' guide."""

import base64
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from fastapi import APIRouter, FastAPI
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from stand.cli.app import app
from stand.console.incident_routes import add_incident_control_routes
from stand.errors import StandError
from stand.incident.file import resolve_scenario
from tests.support import ROOT

GUIDE = (ROOT / "docs/instructors.md").read_text(encoding="utf-8")
EXAMPLES = [text for text in re.findall(r"(?s)```yaml\n(.*?)```", GUIDE) if "pager:" in text]


def test_the_examples_in_the_guide_are_valid():
    resolved = [resolve_scenario(Path("mine.yaml"), 1, text.encode()) for text in EXAMPLES]
    assert [one.scenario.causes for one in resolved] == [["payment-tail"], ["failover-unfinished"]]


@pytest.mark.parametrize(
    ("is_shared", "address", "headers", "expected_error"),
    [
        (True, "192.0.2.1", {}, r"mine\.yaml:\d+: inject\[2\]: .* does not accept `sql`"),
        (True, "127.0.0.1", {"X-Forwarded-For": "192.0.2.1"}, "does not accept `sql`"),
        (True, "127.0.0.1", {}, "accepted"),
        (False, "192.0.2.1", {}, "accepted"),
    ],
)
def test_a_shared_stand_accepts_sql_only_over_loopback(is_shared, address, headers, expected_error):
    async def start_scenario(*_, **__):
        raise StandError("accepted")

    router, console = APIRouter(), FastAPI()
    controller = SimpleNamespace(incidents=None, start_scenario=start_scenario)
    add_incident_control_routes(router, controller, is_shared)
    console.include_router(router)
    text = EXAMPLES[1].replace("fault: writes-disabled", "sql: SELECT 1")
    body = {"name": "mine.yaml", "content": base64.b64encode(text.encode()).decode()}
    with pytest.raises(StandError, match=expected_error):
        TestClient(console, client=(address, 1)).post("/incident/start", json=body, headers=headers)


@pytest.mark.parametrize(
    ("size", "expected_error"), [(None, "No such file"), (40_001, "larger than 40000 bytes")]
)
def test_a_missing_or_large_file_is_rejected_before_any_request(tmp_path, size, expected_error):
    path = tmp_path / "mine.yaml"
    if size:
        path.write_bytes(b"#" * size)
    assert expected_error in str(
        CliRunner().invoke(app, ["incident", "start", str(path)]).exception
    )

import json
import os
from types import SimpleNamespace

import pytest
from structlog.contextvars import bound_contextvars

from servicekit.telemetry import logs


@pytest.fixture
def exported_lines(monkeypatch):
    lines = []
    monkeypatch.setattr(logs._writer, "exporter", SimpleNamespace(add_item=lines.append))
    return lines


def test_a_line_inside_a_request_has_its_id_after_the_leading_fields(exported_lines):
    with bound_contextvars(request_id="abc"):
        logs.log.warning("breaker changed", state="open")
    [(level, _, text)] = exported_lines
    assert level == "WARNING"
    assert list(json.loads(text)) == ["ts", "level", "msg", "state", "request_id"]


def test_a_line_is_still_exported_when_stdout_is_a_broken_pipe(exported_lines, monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    stdout = SimpleNamespace(write=lambda text: os.write(writer, text.encode()))
    with monkeypatch.context() as patch:
        patch.setattr("sys.stdout", stdout)
        logs.log.info("shutting down")
    os.close(writer)
    assert len(exported_lines) == 1

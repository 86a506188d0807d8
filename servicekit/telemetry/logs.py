"""Structured logs: one JSON line for each event, to stdout and to the log back end."""

import logging
import sys
import time
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial, partialmethod

import msgspec
import structlog
from structlog.typing import EventDict, FilteringBoundLogger

from servicekit.config.common import ExporterSettings
from servicekit.telemetry.exporter import BatchExporter

LogLine = tuple[str, int, str]  # level, Unix time in nanoseconds, text
LEVELS = logging.getLevelNamesMapping()
PUSH_PATH = "/loki/api/v1/push"


class _LineWriter:
    """The logger at the end of structlog's processor chain."""

    min_level = logging.INFO
    version = ""
    exporter: BatchExporter[LogLine] | None = None

    def write_line(self, level: str, text: str) -> None:
        with suppress(OSError):  # a closed pipe or a full disk must not fail the request
            sys.stdout.write(text + "\n")
            sys.stdout.flush()
        if self.exporter:
            self.exporter.add_item((level, time.time_ns(), text))

    debug = partialmethod(write_line, "DEBUG")
    info = partialmethod(write_line, "INFO")
    warning = partialmethod(write_line, "WARNING")
    error = partialmethod(write_line, "ERROR")


def _filter_by_level(writer: _LineWriter, method_name: str, fields: EventDict) -> EventDict:
    """Not structlog's filtering logger: its level is fixed, and `log_level` is a live knob."""
    if LEVELS[method_name.upper()] < writer.min_level:
        raise structlog.DropEvent
    return fields


def _add_common_fields(writer: _LineWriter, method_name: str, fields: EventDict) -> EventDict:
    if writer.version:
        fields["version"] = writer.version
    timestamp = datetime.now(UTC).isoformat(timespec="milliseconds")
    return {"ts": timestamp, "level": method_name.upper(), "msg": fields.pop("event"), **fields}


_writer = _LineWriter()
log: FilteringBoundLogger = structlog.wrap_logger(
    _writer,
    processors=[
        _filter_by_level,
        structlog.contextvars.merge_contextvars,  # request_id and trace_id
        structlog.processors.format_exc_info,
        _add_common_fields,
        # Its default separators are part of the contract: students grep `"status": 503`.
        structlog.processors.JSONRenderer(),
    ],
).bind()


class _StandardLoggingHandler(logging.Handler):
    """Writes the warnings and errors of libraries in the same format."""

    def emit(self, record: logging.LogRecord) -> None:
        level = logging.ERROR if record.levelno >= logging.ERROR else logging.WARNING
        log.log(level, record.getMessage(), logger=record.name, exc_info=record.exc_info)


def set_log_level(level: str) -> None:
    _writer.min_level = LEVELS[level]


def configure_logging(
    service: str, settings: ExporterSettings, version: str = ""
) -> BatchExporter[LogLine]:
    _writer.version = version
    logging.basicConfig(handlers=[_StandardLoggingHandler()], level=logging.WARNING, force=True)
    _writer.exporter = BatchExporter(
        "logs",
        settings.loki_url.rstrip("/") + PUSH_PATH,
        settings.telemetry_url.rstrip("/") + PUSH_PATH,
        "application/json",
        partial(_encode_push_request, service),
    )
    return _writer.exporter


def _encode_push_request(service: str, lines: list[LogLine]) -> bytes:
    entries_by_level = defaultdict(list)
    for level, nanoseconds, text in lines:
        entries_by_level[level].append((str(nanoseconds), text))
    streams = [
        {"stream": {"service": service, "level": level}, "values": entries}
        for level, entries in entries_by_level.items()
    ]
    return msgspec.json.encode({"streams": streams})

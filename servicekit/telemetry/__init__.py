"""Logs, metrics and traces."""

from servicekit.optional_imports import import_without

import_without("structlog", "rich")  # logs are JSON, and Rich would take 4 MiB of each service

"""Queries for logs, traces, metrics and alerts, and the embedded store of logs and traces."""

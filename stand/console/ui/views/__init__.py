"""The telemetry views. Each one reads its whole state from the URL."""

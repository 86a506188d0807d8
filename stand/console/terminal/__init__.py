"""Run a user's SQL and Redis commands with restricted privileges. Start at `runner.py`."""

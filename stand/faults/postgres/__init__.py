"""Faults of PostgreSQL. A module whose name starts with `_` holds what they share."""

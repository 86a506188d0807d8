"""A profile of the running shop, and its flame graph."""

DEFAULT_SECONDS = 5
MAX_SECONDS = 60

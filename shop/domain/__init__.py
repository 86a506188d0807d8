"""Business types and errors. This package performs no I/O."""

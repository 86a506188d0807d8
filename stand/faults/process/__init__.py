"""Faults of the worker."""

"""Faults of Redis. None deletes a cart or a session."""

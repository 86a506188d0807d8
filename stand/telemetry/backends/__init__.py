"""Implementations of `LogBackend` and `TraceBackend`: the embedded store, Loki and Tempo."""

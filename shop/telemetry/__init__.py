"""The metrics, log fields and span events of the patterns, one module for each pattern.

An `Instrumented...` class wraps any implementation of a pattern's Protocol and observes it from
the outside, so the implementation needs no telemetry code. A `...Telemetry` class implements the
hooks that a pattern calls.
"""

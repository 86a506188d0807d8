"""Reliability patterns, one in each module, in plain asyncio.

These modules contain algorithms only: storage, clock, randomness and telemetry hooks are passed
in. A module that starts with a Protocol can be replaced in shop/implementations.py. The signals
that each module lists are produced in shop/telemetry/. Every pattern is off by default.
"""

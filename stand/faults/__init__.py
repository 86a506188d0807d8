"""Faults of the infrastructure: real changes to PostgreSQL, Redis and connections.

Each subpackage holds one fault a file. Start at `fault.py`; docs/faults.md lists the faults.
"""

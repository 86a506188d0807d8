"""The actions that a drill's `do` and an incident's `inject` and `cures` can list.

To add one, write a module with an `ACTIONS` mapping (see `kind.py`), add it to `table.py`, and
give each action a row in docs/drills.md.
"""

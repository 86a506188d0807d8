"""Names that identify an incident to `stand incident start` and do not reveal its cause."""

import hashlib
from collections.abc import Iterable


def get_blind_name(name: str) -> str:
    return f"case-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def resolve_blind_name(name: str, known_names: Iterable[str]) -> str:
    """The member of `known_names` whose blind name is `name`, or else `name` itself."""
    return next((known for known in known_names if get_blind_name(known) == name), name)

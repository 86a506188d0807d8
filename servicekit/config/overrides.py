"""Validate changes to knobs, and apply them on top of the start values."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from servicekit.config.settings import Settings, SettingsT, format_validation_errors
from servicekit.errors import ServiceError

MAX_REPORTED_KEYS = 10


class InvalidKnobsError(ServiceError):
    """A 422 in the shape of FastAPI's own validation errors."""

    status, detail = 422, "invalid input"

    def __init__(self, messages: list[tuple[str, str]]) -> None:
        super().__init__(
            detail=[
                {"type": "value_error", "loc": ["body", key], "msg": f"{key} {message}".strip()}
                for key, message in messages
            ]
        )


def apply_overrides(base: SettingsT, overrides: Mapping[str, Any]) -> SettingsT:
    model = type(base)
    try:
        return model(**{**base.model_dump(), **overrides})
    except ValidationError as error:
        raise InvalidKnobsError(format_validation_errors(model, error)) from None


def merge_overrides(
    base: Settings, overrides: dict[str, Any], changes: Mapping[str, Any]
) -> dict[str, Any]:
    """Return `overrides` with `changes` applied and validated. A null leaves its key as it is."""
    known_keys = type(base).model_fields
    # A JSON key can contain a lone surrogate, which the UTF-8 response cannot.
    unknown_keys = [
        key[:80].encode(errors="backslashreplace").decode()
        for key in changes
        if key not in known_keys
    ]
    if unknown_keys:
        raise InvalidKnobsError(
            [
                (key, f"is not a knob; did you mean {closest}?")
                for key in unknown_keys[:MAX_REPORTED_KEYS]
                for closest in get_close_matches(key.lower(), known_keys, n=1, cutoff=0)
            ]
        )
    merged = overrides | {key: value for key, value in changes.items() if value is not None}
    return apply_overrides(base, merged).model_dump(include=set(merged))

"""Declare a setting once. Its variable, /admin/knobs and the reference derive from that."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, Self, TypeVar, get_args

from pydantic import Field, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

Value = bool | int | float | str
# A preset sets the patterns, and leaves faults and plain settings as they are.
Kind = Literal["fault", "pattern", "setting"]
# The console's tab, where a fault stands beside the patterns that cure it.
Topic = Literal["Slowness", "Errors", "Overload", "Money", "Other"]

# Units and ranges that many settings share.
SHARE: dict[str, Any] = {"unit": "share", "ge": 0, "le": 1}
MILLISECONDS: dict[str, Any] = {"unit": "ms", "ge": 0, "le": 600_000}
RATE: dict[str, Any] = {"unit": "a second", "ge": 0, "le": 100_000}
PORT: dict[str, Any] = {"ge": 1, "le": 65535}
URL: dict[str, Any] = {"unit": "an HTTP URL", "pattern": r"^https?://[^\s/]+(/\S*)?$"}


@dataclass(frozen=True)
class SettingGroup:
    """Settings that are listed under one title, with their default kind and topic."""

    title: str
    kind: Kind = "setting"
    topic: Topic = "Other"

    def declare_setting(
        self,
        default: Value,
        description: str,
        *,
        unit: str = "",
        topic: Topic | None = None,
        requires: Sequence[str] = (),
        **constraints: Any,
    ) -> Any:
        """`constraints` are pydantic's (`ge`, `le`, `pattern`). requirements.py has `requires`."""
        metadata: dict[str, Any] = {
            "group": self.title,
            "kind": self.kind,
            "topic": topic or self.topic,
            "unit": unit,
            "requires": list(requires),
        }
        return Field(default, description=description, json_schema_extra=metadata, **constraints)


@dataclass(frozen=True)
class SettingMetadata:
    key: str
    variable: str
    group: str
    kind: Kind
    topic: Topic
    type: str
    default: Value
    unit: str
    description: str
    allowed_values: str
    choices: list[str]
    minimum: float | None
    maximum: float | None
    requires: list[str]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(frozen=True, env_ignore_empty=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _normalize_value(cls, value: object, info: ValidationInfo) -> object:
        """Strip text and match a choice in any case. Reject `true` for a number."""
        annotation = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and annotation is not bool:
            raise ValueError("a boolean is not allowed here")
        if not isinstance(value, str):
            return value
        text = value.strip()
        return {choice.lower(): choice for choice in get_args(annotation)}.get(text.lower(), text)

    @classmethod
    def from_environment(cls) -> Self:
        """Exit with one line that names the variable and its allowed values if one is invalid."""
        try:
            return cls()
        except ValidationError as error:
            metadata = get_settings_metadata(cls)
            sys.exit(
                "; ".join(
                    f"{metadata[key].variable} {message}" if key else message
                    for key, message in format_validation_errors(cls, error)
                )
            )


SettingsT = TypeVar("SettingsT", bound=Settings)


@cache
def get_settings_metadata(model: type[Settings]) -> dict[str, SettingMetadata]:
    return {
        key: SettingMetadata(
            key=key,
            variable=(model.model_config.get("env_prefix", "") + key).upper(),
            group=schema["group"],
            kind=schema["kind"],
            topic=schema["topic"],
            type=schema["type"],
            default=schema["default"],
            unit=schema["unit"],
            description=schema["description"],
            allowed_values=_describe_allowed_values(schema),
            choices=schema.get("enum", []),
            minimum=schema.get("minimum"),
            maximum=schema.get("maximum"),
            requires=schema["requires"],
        )
        for key, schema in model.model_json_schema()["properties"].items()
    }


def _describe_allowed_values(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return "one of " + ", ".join(schema["enum"])
    if schema["type"] == "boolean":
        return "0 or 1"
    if schema["type"] == "string":
        return str(schema["unit"])
    number_type = "a whole number" if schema["type"] == "integer" else "a number"
    return f"{number_type} from {schema['minimum']} to {schema['maximum']}"


def format_validation_errors(
    model: type[Settings], error: ValidationError
) -> list[tuple[str, str]]:
    """Return (key, message) pairs. The key is "" for a rule that spans several keys."""
    messages = []
    for item in error.errors():
        if not item["loc"]:
            messages.append(("", item["msg"].removeprefix("Value error, ")))
            continue
        metadata = get_settings_metadata(model)[str(item["loc"][0])]
        # Free text may be a token or a URL with a password, so it is never repeated.
        is_free_text = metadata.type == "string" and not metadata.choices
        actual = "" if is_free_text else f", not {item['input']!r:.40}"
        messages.append((metadata.key, f"must be {metadata.allowed_values}{actual}"))
    return messages

"""Read YAML as plain strings, and keep each value's line for error messages.

Nothing is constructed from a tag, and `off` stays a string until a knob parses it.
"""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from stand.errors import StandError
from stand.external_messages import format_os_error, translate_external
from stand.i18n import N_, _
from stand.load.stream import format_validation_error

KeyPath = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)

# Aliases of aliases multiply, and an alias can contain itself.
MAX_NODE_COUNT = 20_000
MAX_DEPTH = 12
PLAIN_TAGS = frozenset(f"tag:yaml.org,2002:{kind}" for kind in ("str", "seq", "map"))
QUOTING_HINT = N_(
    '; inside { }, put quotes around a value that has a comma, `?` or `: `: {ru: "a, b"}'
)


class _FastComposer(yaml.composer.Composer, yaml.CBaseLoader):
    """libyaml's parser under Python's composer: libyaml's own crashes on deeply nested input."""

    def __init__(self, content: bytes) -> None:
        yaml.CBaseLoader.__init__(self, content)
        yaml.composer.Composer.__init__(self)


def _compose_yaml(content: bytes) -> yaml.Node | None:
    try:
        return _FastComposer(content).get_single_node()
    except yaml.YAMLError:  # the Python parser is ten times slower, but its errors say more
        root: yaml.Node | None = yaml.compose(content, yaml.BaseLoader)
        return root


class YamlDocument:
    def __init__(self, path: Path, content: bytes | None = None) -> None:
        """With `content`, the file is not read, and `path` only names it in errors."""
        self.path = path
        self._lines: dict[KeyPath, int] = {(): 1}
        self._split_mappings: set[KeyPath] = set()  # a comma may have split one of their values
        try:
            root = _compose_yaml(path.read_bytes() if content is None else content)
        except OSError as error:
            raise StandError(f"{path}: {format_os_error(error)}") from None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            problem, hint = translate_external(error.problem or ""), _get_syntax_hint(error)
            raise StandError(
                _(
                    "{path}:{line}: not valid YAML: {problem}{hint}",
                    path=path,
                    line=line,
                    problem=problem,
                    hint=hint,
                )
            ) from None
        except yaml.YAMLError:
            raise StandError(_("{path}: not text in UTF-8 or UTF-16", path=path)) from None
        except RecursionError:
            raise self.make_error(
                (), _("is nested deeper than {max_depth} levels", max_depth=MAX_DEPTH)
            ) from None
        self.data = self._convert_node(root, ()) if root else {}

    def validate(self, model: type[Model]) -> Model:
        """Build `model` from `data`, or raise StandError with the line and the field."""
        try:
            return model.model_validate(self.data)
        except ValidationError as error:
            # A misspelt field is also a missing one, and only the misspelling has a line.
            first = max(error.errors(), key=lambda item: item["type"] == "extra_forbidden")
            is_missing = first["type"] == "missing"
            message = format_validation_error(first)
            raise self.make_error(first["loc"], message, is_missing=is_missing) from None

    def make_error(
        self, key_path: KeyPath, message: str, *, is_missing: bool = False
    ) -> StandError:
        """An error at the line of `key_path`, without the keys that a shorthand left out."""
        present: KeyPath = ()
        for key in key_path:
            if (*present, key) in self._lines:
                present = (*present, key)
        shown = (*present, key_path[-1]) if is_missing else present
        field = "".join(f"[{key + 1}]" if type(key) is int else f".{key}" for key in shown)
        hint = _(QUOTING_HINT) if {present, present[:-1]} & self._split_mappings else ""
        location = f"{self.path}:{self._lines[present]}: " + (field[1:] or _("the file"))
        return StandError(f"{location}: {message}{hint}")

    def _convert_node(self, node: yaml.Node, key_path: KeyPath) -> Any:
        self._lines.setdefault(key_path, node.start_mark.line + 1)
        if len(self._lines) > MAX_NODE_COUNT or len(key_path) > MAX_DEPTH:
            raise self.make_error(
                key_path[:1],
                _(
                    "is too large or nested too deeply ({max_node_count} values, {max_depth} "
                    "levels)",
                    max_node_count=MAX_NODE_COUNT,
                    max_depth=MAX_DEPTH,
                ),
            )
        if node.tag not in PLAIN_TAGS:
            raise self.make_error(key_path, _("tags are not allowed"))
        if isinstance(node, yaml.SequenceNode):
            return [self._convert_node(item, (*key_path, i)) for i, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._convert_mapping(node, key_path)
        return node.value

    def _convert_mapping(self, node: yaml.MappingNode, key_path: KeyPath) -> dict[str, Any]:
        if not all(isinstance(key, yaml.ScalarNode) for key, _value in node.value):
            raise self.make_error(key_path, _("a key must be text"))
        if node.flow_style and _has_split_value(node):
            self._split_mappings.add(key_path)
        mapping = {}
        for key, value in node.value:
            self._lines[*key_path, key.value] = key.start_mark.line + 1
            if key.value in mapping:
                raise self.make_error((*key_path, key.value), _("appears twice"))
            mapping[key.value] = self._convert_node(value, (*key_path, key.value))
        return mapping


def _get_syntax_hint(error: yaml.MarkedYAMLError) -> str:
    if "flow mapping" in (error.context or ""):
        return _(QUOTING_HINT)
    if error.problem_mark and ":\N{NO-BREAK SPACE}" in (error.problem_mark.buffer or ""):
        return _("; the file has a no-break space (U+00A0) after a colon: use a plain space")
    return ""


def _has_split_value(node: yaml.MappingNode) -> bool:
    """`{ru: a, b}` has the key `b` with no value, and `{ru: a, b: c}` a key that is no language."""
    keys, languages = {key.value for key, _ in node.value}, {"en", "ru"}
    has_empty_value = any(value.value == "" for _, value in node.value[1:])
    return has_empty_value or bool(keys & languages and keys - languages)

"""Check the knobs that a file names. Only a running stand can list its knobs."""

from collections.abc import Iterable

from stand.engine.document import KeyPath, YamlDocument
from stand.engine.expectation import Expectation
from stand.engine.expression import Expression
from stand.errors import StandError
from stand.i18n import _
from stand.knobs import Knobs, KnobValues, format_suggestion


def validate_variables(
    document: YamlDocument,
    formulas: Iterable[tuple[KeyPath, Expression | Expectation]],
    knobs: Knobs,
    extra_names: Iterable[str] = (),
) -> None:
    """Raise StandError for a variable that is neither a numeric knob nor in `extra_names`."""
    names = [*extra_names, *(key for key, knob in knobs.items() if not knob.choices)]
    for key_path, formula in formulas:
        for kind, name in formula.iter_references():
            if kind == "variable" and name not in names:
                message = _(
                    "{name} is not a numeric knob{suggestion}",
                    name=name,
                    suggestion=format_suggestion(name, names),
                )
                raise document.make_error(key_path, message)


def validate_knob_values(
    document: YamlDocument, mappings: Iterable[tuple[KeyPath, KnobValues]], knobs: Knobs
) -> None:
    """Raise StandError, with the line, for an unknown knob or an invalid value."""
    for key_path, values in mappings:
        for key, value in values.items():
            try:
                knobs.parse_values({key: value})
            except StandError as error:
                raise document.make_error((*key_path, key), str(error)) from None

"""How `--set` and `--without` change the knob values that a drill's file gives."""

from collections.abc import Collection, Mapping

from stand.knobs import Knobs, Value


class KnobOverrides:
    def __init__(self, knobs: Knobs, without: Collection[str], pinned: Mapping[str, Value]) -> None:
        self.disabled_names = without
        self.pinned_values = knobs.parse_values(pinned)
        # Predictions read these. A disabled knob keeps the file's value here; otherwise the
        # predictions would follow its default, and pass.
        self.nominal_values = knobs.get_defaults() | self.pinned_values
        self._knobs = knobs

    def resolve_values(self, file_values: Mapping[str, Value]) -> dict[str, Value]:
        """Update `nominal_values`, and return the values to send to the stand."""
        parsed = self._knobs.parse_values(file_values)
        values = {key: value for key, value in parsed.items() if key not in self.pinned_values}
        self.nominal_values |= values
        return {key: value for key, value in values.items() if key not in self.disabled_names}

"""Read a preset and apply it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from stand.client import StandClient
from stand.engine.catalog import Catalog, find_yaml_file, load_catalog
from stand.engine.document import YamlDocument
from stand.engine.text import LocalizedText
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import N_
from stand.knobs import Knob, Knobs, KnobValues, Value, change
from stand.load.stream import StrictModel


class PresetFile(StrictModel):
    about: LocalizedText
    knobs: KnobValues


@dataclass(frozen=True)
class Preset:
    about: LocalizedText
    knobs: Mapping[str, Value]
    document: YamlDocument

    @property
    def name(self) -> str:
        return self.document.path.stem

    def get_values(self, knobs: Knobs) -> dict[str, Value]:
        """Return the preset's values over the defaults of all pattern knobs.

        Faults and settings are left out, so a preset can be changed during an outage.
        """
        values = {key: knob.default for key, knob in knobs.items() if knob.kind == "pattern"}
        for key, value in self.knobs.items():
            try:
                values |= knobs.parse_values({key: value})
            except StandError as error:
                raise self.document.make_error(("knobs", key), str(error)) from None
        return values

    def is_active(self, knobs: Knobs) -> bool:
        return self.get_values(knobs).items() <= knobs.get_values().items()


def read_preset(path: Path) -> Preset:
    document = YamlDocument(path)
    content = document.validate(PresetFile)
    return Preset(content.about, content.knobs, document)


def load_presets(stand_directory: Folder) -> Catalog[Preset]:
    """Return the files of presets/, those with the fewest knobs first."""
    catalog = load_catalog(stand_directory.get_asset_path("presets"), read_preset)
    presets = sorted(catalog.entries.values(), key=lambda preset: len(preset.knobs))
    return Catalog({preset.name: preset for preset in presets}, catalog.errors)


def list_presets(stand_directory: Folder) -> dict[str, Preset]:
    return load_presets(stand_directory).entries


def find_preset(stand_directory: Folder, name_or_path: str) -> Preset:
    directory = stand_directory.get_asset_path("presets")
    return read_preset(find_yaml_file(directory, name_or_path, N_("preset")))


async def apply_preset(client: StandClient, preset: Preset) -> list[tuple[Knob, Value]]:
    """Apply every value or none. Returns each changed knob as it was, with its new value."""
    client = client.with_source(note=f"preset {preset.name}")
    changes = await change(client, preset.get_values(await Knobs.read(client)))
    return [(knob, value) for knob, value in changes if value != knob.value]

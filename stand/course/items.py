"""The drills, exercises and incidents that a course can name."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import yaml

from stand.engine.blind_names import get_blind_name
from stand.engine.catalog import list_yaml_files
from stand.engine.result import Kind
from stand.engine.text import LocalizedText
from stand.folder import Folder
from stand.i18n import N_, _

# In teaching order: the key of each kind in a module, which is also its asset directory.
KIND_KEYS: dict[Kind, str] = {"drill": "drills", "exercise": "exercises", "incident": "incidents"}
KIND_LABELS: dict[Kind, str] = {
    "drill": N_("Drills"),
    "exercise": N_("Exercises"),
    "incident": N_("Incidents"),
}
COMMANDS: dict[Kind, str] = {
    "drill": "stand drill {name} --quiz",
    "exercise": "stand exercise start {name}",
    "incident": "stand incident start {name}",
}


class ItemSummary(NamedTuple):
    title: str = ""
    seconds: int | None = None  # a drill's nominal duration
    is_optional: bool = False  # it needs a cluster, which most students do not have


@dataclass(frozen=True)
class Item:
    kind: Kind
    real_name: str  # an incident's reveals its cause, so students see `name`
    path: Path

    @property
    def name(self) -> str:
        return get_blind_name(self.real_name) if self.kind == "incident" else self.real_name

    @property
    def command(self) -> str:
        return COMMANDS[self.kind].format(name=self.name)

    def read_summary(self) -> ItemSummary:
        """Validating every file would take over a second, so this reads only a few fields.

        A broken file has no title here, and its own command reports the error.
        """
        try:
            data = yaml.load(self.path.read_bytes(), yaml.CBaseLoader)
            if self.kind == "incident":
                return ItemSummary(_("A blind incident, level {level}", level=int(data["level"])))
            title = LocalizedText.model_validate(data["title"]).get_text()
            seconds = sum(float(phase["seconds"]) for phase in data.get("phases", ()))
            if needs_cluster := data.get("target") == "replicas":
                title = _("{title} (Kubernetes only)", title=title)
            return ItemSummary(title, round(seconds) or None, is_optional=needs_cluster)
        except (OSError, yaml.YAMLError, ArithmeticError, LookupError, TypeError, ValueError):
            return ItemSummary()


def list_item_paths(stand_directory: Folder, kind: Kind) -> dict[str, Path]:
    directory = stand_directory.get_asset_path(KIND_KEYS[kind])
    if kind == "exercise":
        return {path.parent.name: path for path in sorted(directory.glob("*/exercise.yaml"))}
    return list_yaml_files(directory)

"""Find a drill's file, read it, and report its errors before anything runs."""

from dataclasses import dataclass
from pathlib import Path

from stand.drill.model import Drill
from stand.engine.actions.replicas import ACTIONS as REPLICA_ACTIONS
from stand.engine.catalog import Catalog, find_yaml_file, list_yaml_files, load_catalog
from stand.engine.document import YamlDocument
from stand.engine.validation import validate_knob_values, validate_variables
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _
from stand.knobs import Knobs, format_suggestion

DRILLS_DIRECTORY = "drills"
# The variables that expressions have besides the knobs.
PHASE_VARIABLES = ("seconds", "load_rate")


@dataclass(frozen=True)
class DrillFile:
    drill: Drill
    document: YamlDocument

    @property
    def name(self) -> str:
        return self.document.path.stem

    def check_runtime(self, stand_directory: Folder) -> None:
        if self.drill.kubernetes_only and not stand_directory.namespace:
            raise StandError(
                _(
                    "drill {name} runs only on Kubernetes: set STAND_NAMESPACE to the namespace "
                    "of a stand, as docs/kubernetes.md describes",
                    name=self.name,
                )
            )

    def check_knobs(self, knobs: Knobs) -> None:
        """Separate from `read_drill`, because it needs a running stand."""
        validate_knob_values(self.document, self.drill.iter_knob_values(), knobs)
        validate_variables(self.document, self.drill.iter_formulas(), knobs, PHASE_VARIABLES)
        # `proves` and `--without` match keys, so a variable's name is not accepted here.
        for key_path, values in self.drill.iter_knob_values():
            for name in values:
                if name != (key := knobs.get_by_name(name).key):
                    raise self.document.make_error(
                        (*key_path, name), _("write it as {key}", key=key)
                    )


def list_drill_paths(stand_directory: Folder) -> dict[str, Path]:
    return list_yaml_files(stand_directory.get_asset_path(DRILLS_DIRECTORY))


def load_drills(stand_directory: Folder) -> Catalog[DrillFile]:
    return load_catalog(stand_directory.get_asset_path(DRILLS_DIRECTORY), read_drill)


def find_drill(stand_directory: Folder, name_or_path: str) -> Path:
    return find_yaml_file(stand_directory.get_asset_path(DRILLS_DIRECTORY), name_or_path, "drill")


def read_drill(path: Path) -> DrillFile:
    """Raises StandError with the line and the field of the first error."""
    document = YamlDocument(path)
    drill = document.validate(Drill)
    _validate_phases(drill, document)
    _validate_references(drill, document)
    return DrillFile(drill, document)


def _validate_phases(drill: Drill, document: YamlDocument) -> None:
    for index, phase in enumerate(drill.phases):
        if any(phase.name == earlier.name for earlier in drill.phases[:index]):
            message = _("an earlier phase is also named {name}", name=phase.name)
            raise document.make_error(("phases", index, "name"), message)
        for action_index, action in enumerate(phase.do):
            if action.at >= phase.seconds:
                message = _(
                    "must be less than the phase's {limit:g} s, got {value:g}",
                    limit=phase.seconds,
                    value=action.at,
                )
                raise document.make_error(("phases", index, "do", action_index, "at"), message)
            if action.action_name in REPLICA_ACTIONS and drill.target != "replicas":
                message = _(
                    "{option} needs {requirement}",
                    option=action.action_name,
                    requirement="`target: replicas`",
                )
                raise document.make_error(("phases", index, "do", action_index), message)
        for ask_index, description in enumerate(phase.ask):
            if description not in phase.expect:
                message = _("the phase has no expectation named {name:.80}", name=description)
                hint = format_suggestion(description, phase.expect)
                raise document.make_error(("phases", index, "ask", ask_index), message + hint)
    if not any(phase.expect or phase.until for phase in drill.phases):
        raise document.make_error(
            ("phases",), _("at least one phase must have `expect` or `until`")
        )


def _validate_references(drill: Drill, document: YamlDocument) -> None:
    for index, name in enumerate(drill.proves):
        if name not in drill.get_knobs_and_actions():
            message = _("the drill has no knob or action named {name}", name=name)
            raise document.make_error(("proves", index), message)
    phases = [phase.name for phase in drill.phases]
    streams = [name for phase in drill.phases for name in drill.get_load(phase)]
    for key_path, formula in drill.iter_formulas():
        visible_phases = phases[: int(key_path[1]) + 1] if key_path[0] == "phases" else phases
        for kind, name in formula.iter_references():
            known_names = {"phase": visible_phases, "stream": streams}.get(kind, [name])
            if name not in known_names:
                hint = format_suggestion(str(name), known_names)
                message = (
                    _("there is no phase {name} by then", name=name)
                    if kind == "phase"
                    else _("there is no stream {name}", name=name)
                )
                raise document.make_error(key_path, message + hint)

"""Choose a scenario and draw its random parameters. The same seed gives the same incident."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from string import Template
from typing import Any

from stand.engine.blind_names import resolve_blind_name
from stand.engine.catalog import Catalog, list_yaml_files, load_catalog
from stand.engine.document import KeyPath, YamlDocument
from stand.engine.validation import validate_knob_values, validate_variables
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _
from stand.incident.model import Scenario
from stand.knobs import Knobs, format_suggestion

INCIDENTS_DIRECTORY = "incidents"
_RANGE_PATTERN = re.compile(r"(\d+(?:\.\d+)?) to (\d+(?:\.\d+)?)")


@dataclass(frozen=True)
class ResolvedScenario:
    """A scenario with the values of its `draw` parameters filled in."""

    scenario: Scenario
    document: YamlDocument
    seed: int
    skipped_files: Sequence[str] = ()  # the errors of the files that could not be candidates
    is_shipped: bool = True  # false for a file that was started by its path

    @property
    def name(self) -> str:
        return self.document.path.stem

    def describe_scenario(self) -> dict[str, Any]:
        """For instructors: it reveals the answer."""
        return {
            "name": self.name,
            "level": self.scenario.level,
            "causes": self.scenario.causes,
            "title": self.scenario.title.get_text(),
            "control": self.scenario.is_control,
        }

    def check_knobs(self, knobs: Knobs) -> None:
        validate_knob_values(self.document, self.scenario.iter_knob_values(), knobs)
        formulas = [
            (("objective", "expect", index), expectation.check)
            for index, expectation in enumerate(self.scenario.objective.expect)
        ]
        validate_variables(self.document, formulas, knobs)


def draw_seed() -> int:
    return Random().randint(1, 9999)


def list_scenario_paths(stand_directory: Folder) -> dict[str, Path]:
    return list_yaml_files(stand_directory.get_asset_path(INCIDENTS_DIRECTORY))


def load_scenarios(stand_directory: Folder, seed: int = 0) -> Catalog[ResolvedScenario]:
    directory = stand_directory.get_asset_path(INCIDENTS_DIRECTORY)
    return load_catalog(directory, partial(resolve_scenario, seed=seed))


def choose_scenario(
    stand_directory: Folder, seed: int, name: str = "", level: int | None = None
) -> ResolvedScenario:
    """The scenario `name`, or else a random one. With `level`, it has to be of that level."""
    paths = list_scenario_paths(stand_directory)
    name = resolve_blind_name(name, paths)
    if not name:
        catalog = load_scenarios(stand_directory, seed)
    elif name in paths:
        catalog = Catalog({name: resolve_scenario(paths[name], seed)})
    else:
        message = _("there is no scenario {name:.60}", name=name)
        raise StandError(message + format_suggestion(name, paths))
    candidates = [one for one in catalog.entries.values() if level in (None, one.scenario.level)]
    if not candidates:
        raise StandError(_("no scenario matches level={level}", level=level or "*"))
    return replace(Random(seed).choice(candidates), skipped_files=catalog.errors)


def resolve_scenario(path: Path, seed: int, content: bytes | None = None) -> ResolvedScenario:
    """With `content`, the file is not read, and `path` only names it."""
    document = YamlDocument(path, content)
    if isinstance(document.data, dict):
        ranges = document.data.pop("draw", {})
        parameters = _draw_parameters(document, ranges, Random(f"{path.stem} {seed}"))
        document.data = _substitute_parameters(document, document.data, parameters, ())
    return ResolvedScenario(document.validate(Scenario), document, seed, is_shipped=content is None)


def _draw_parameters(document: YamlDocument, ranges: Any, random: Random) -> dict[str, str]:
    if not isinstance(ranges, dict):
        raise document.make_error(("draw",), _("must be a mapping of `name: low to high` lines"))
    parameters = {}
    for name, text in ranges.items():
        if not (match := _RANGE_PATTERN.fullmatch(" ".join(str(text).split()))):
            message = _(
                "must have the form `low to high`, as in `0.5 to 2`, got {text!r:.40}", text=text
            )
            raise document.make_error(("draw", name), message)
        decimals = max(len(bound.partition(".")[2]) for bound in match.groups())
        parameters[name] = f"{random.uniform(*map(float, match.groups())):.{decimals}f}"
    return parameters


def _substitute_parameters(
    document: YamlDocument, data: Any, parameters: dict[str, str], key_path: KeyPath
) -> Any:
    def substitute_child(key: Any) -> Any:
        return _substitute_parameters(document, data[key], parameters, (*key_path, key))

    if isinstance(data, dict):
        return {key: substitute_child(key) for key in data}
    if isinstance(data, list):
        return [substitute_child(index) for index in range(len(data))]
    if unknown := set(Template(data).get_identifiers()) - parameters.keys():
        raise document.make_error(
            key_path, _("${name} is not defined under `draw`", name=min(unknown))
        )
    return Template(data).safe_substitute(parameters)

"""The exercises. Each is a directory under exercises/ with its task and its skeleton."""

from pathlib import Path
from typing import Self

from pydantic import Field, PrivateAttr

from stand.engine.catalog import Catalog
from stand.engine.document import YamlDocument
from stand.engine.text import LocalizedText
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _
from stand.knobs import format_suggestion
from stand.load.stream import StrictModel

EXERCISES_DIRECTORY = "exercises"


class Exercise(StrictModel):
    order: int
    title: LocalizedText
    task: LocalizedText
    comments: dict[str, LocalizedText]  # by placeholder of the skeleton
    entry_point: str = ""  # the class or function to write; an alert rule has none
    parameters: dict[str, int | float] = Field(default_factory=dict)  # its arguments in the shop
    _directory: Path = PrivateAttr()

    @classmethod
    def read(cls, directory: Path) -> Self:
        exercise = YamlDocument(directory / "exercise.yaml").validate(cls)
        exercise._directory = directory
        return exercise

    @property
    def directory(self) -> Path:
        return self._directory

    @property
    def name(self) -> str:
        return self._directory.name

    @property
    def is_python(self) -> bool:
        return bool(self.entry_point)

    @property
    def file_name(self) -> str:
        """The name of the student's file."""
        return self.name.replace("-", "_") + (".py" if self.is_python else ".yml")


def load_exercises(stand_directory: Folder) -> Catalog[Exercise]:
    """The entries are in teaching order."""
    paths = stand_directory.get_asset_path(EXERCISES_DIRECTORY).glob("*/exercise.yaml")
    exercises = sorted((Exercise.read(path.parent) for path in paths), key=lambda item: item.order)
    return Catalog({exercise.name: exercise for exercise in exercises})


def find_exercise(stand_directory: Folder, name: str) -> Exercise:
    exercises = load_exercises(stand_directory).entries
    if name not in exercises:
        raise StandError(
            _(
                "there is no exercise {name:.60}{hint}; see `stand exercise list`",
                name=name,
                hint=format_suggestion(name, exercises),
            )
        )
    return exercises[name]

"""The result of a drill, an incident or an exercise, and its JSON file. See docs/course.md."""

import json
import unicodedata
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _

FORMAT_NAME = "shop-stand-result"
FORMAT_VERSION = 1
MAX_SCORE = 100
MAX_STUDENT_LENGTH = 200

Kind = Literal["drill", "exercise", "incident"]
ItemName = Annotated[str, Meta(min_length=1, max_length=255)]
Score = Annotated[float, Meta(ge=0, le=MAX_SCORE)]
Timestamp = Annotated[datetime, Meta(tz=True)]


class Prediction(Struct, frozen=True):
    question: str
    predicted: float | None  # None if the student skipped the question
    measured: float | None
    correct: bool
    phase: str = ""


class Answer(Struct, frozen=True):
    """A diagnosis, or one check of an exercise or of an incident's objective."""

    question: str  # the same for every student, because `stand grade` groups by it
    answer: str
    correct: bool


class Result(Struct, frozen=True, kw_only=True):
    student: Annotated[str, Meta(max_length=MAX_STUDENT_LENGTH)] = ""
    kind: Kind
    item: ItemName
    seed: int | None = None
    finished_at: Timestamp = field(default_factory=lambda: datetime.now(UTC))
    passed: bool
    score: Score
    predictions: tuple[Prediction, ...] = ()
    answers: tuple[Answer, ...] = ()
    details: dict[str, Any] = {}  # msgspec copies an empty default

    def with_student(self, student: str) -> "Result":
        return msgspec.structs.replace(self, student=student)

    def to_document(self) -> dict[str, Any]:
        return {"format": FORMAT_NAME, "version": FORMAT_VERSION, **msgspec.to_builtins(self)}

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self.to_document())) + b"\n"


def normalize_text(text: str) -> str:
    """Replace control characters and runs of whitespace with one space, and compose accents."""
    if not text.isprintable():
        visible = (char for char in text if unicodedata.category(char) != "Cf")  # zero width
        text = "".join(char if char.isprintable() else " " for char in visible)
    return unicodedata.normalize("NFC", " ".join(text.split()))


def normalize_student(name: str) -> str:
    return normalize_text(name)[:MAX_STUDENT_LENGTH]


def get_student(stand_directory: Folder) -> str:
    """STAND_STUDENT from the shell or `.env`; an empty string if it is not set."""
    return normalize_student(stand_directory.get_stand_variable("STAND_STUDENT"))


def decode_result(content: bytes) -> Result:
    """Accepts UTF-8, UTF-16 and UTF-32, with or without a BOM. Raises StandError."""
    try:
        document = msgspec.json.decode(content.decode(json.detect_encoding(content)))
    except UnicodeDecodeError:
        raise StandError(_("not text in UTF-8 or UTF-16")) from None
    except (ValueError, RecursionError) as error:
        raise StandError(_("not valid JSON: {error}", error=error)) from None
    return parse_result(document)


def parse_result(document: object) -> Result:
    """The inverse of `Result.to_document`. Unknown keys are ignored. Raises StandError."""
    if not isinstance(document, dict) or document.get("format") != FORMAT_NAME:
        raise StandError(_('not a result: "format" is not "{name}"', name=FORMAT_NAME))
    if (version := document.get("version")) != FORMAT_VERSION:
        raise StandError(format_version_error(version, FORMAT_VERSION))
    document = {"finished_at": None, **document}  # its default is only for a new result
    try:
        return msgspec.convert(document, Result, strict=False)  # a JSON tool may write 1 as 1.0
    except (msgspec.ValidationError, OverflowError) as error:
        raise StandError(_("not a valid result: {error!s:.200}", error=error)) from None


def format_version_error(version: object, supported: int) -> str:
    return _(
        "the format's version is {version!r:.20}, and this stand reads {supported}",
        version=version,
        supported=supported,
    )

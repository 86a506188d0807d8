"""What the subprocess reports. Texts are untranslated templates with their values."""

from dataclasses import dataclass, field

from servicekit.student_code import CodeError
from stand.i18n import N_, _

RUNS_WITHOUT_ERRORS = N_("The code loads, and raises no unexpected exception")
DOES_NOT_BLOCK = N_("The code does not block the event loop")


@dataclass(frozen=True)
class Message:
    template: str
    values: dict[str, str | int | float] = field(default_factory=dict)

    def get_translation(self) -> str:
        return _(self.template, **self.values)


@dataclass(frozen=True)
class Event:
    second: float
    message: Message


@dataclass
class Failure:
    rule: str
    message: Message
    line: int | None = None  # in the student's file
    events: list[Event] = field(default_factory=list)


@dataclass
class Report:
    rule_count: int = 0  # with the rules that an earlier failure made unreachable
    checked_rules: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    sequence_count: int = 0
    has_output: bool = False  # the student's code has printed something


def make_error_failure(error: CodeError) -> Failure:
    if error.type_name == "NotImplementedError":
        message = Message(N_("This part is not written yet: it raises NotImplementedError."))
    elif error.type_name == "SystemExit":
        message = Message(N_("The code calls sys.exit(), which would stop the whole shop."))
    else:
        message = Message("{text}", {"text": f"{error.type_name}: {error.message}".strip(": ")})
    return Failure(RUNS_WITHOUT_ERRORS, message, error.line)


def make_blocking_failure(seconds: float, line: int | None) -> Failure:
    template = N_(
        "The code did not return for {seconds:g} s: an endless loop, or a blocking call that "
        "stops every request of the shop."
    )
    return Failure(DOES_NOT_BLOCK, Message(template, {"seconds": seconds}), line)

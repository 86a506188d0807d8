"""Load a student's module, and say where it failed. The checks and the shop both use this."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from traceback import walk_stack, walk_tb
from types import CodeType, FrameType, ModuleType

# The name in tracebacks. It is not a path, because the file is not there in a container.
CODE_FILE_NAME = "<solution>"
MODULE_NAME = "solution"
MAX_MESSAGE_LENGTH = 300
# The file in the shop's RUN_DIR that makes its next start run a student's code.
REQUEST_FILE_NAME = "exercise.json"
STATUS_PATH = "/admin/lab/exercise"
STARTED_LOG_MESSAGE = "exercise started"
FAILED_LOG_MESSAGE = "exercise failed"
BLOCK_TIMEOUT_SECONDS = 5  # of the shop's event loop

_DUMP_FRAME_PATTERN = re.compile(rf'File "{CODE_FILE_NAME}", line (\d+)')


@dataclass(frozen=True)
class ExerciseRequest:
    """The content of REQUEST_FILE_NAME, as JSON."""

    run_id: str
    name: str
    entry_point: str
    parameters: dict[str, int | float]
    source: bytes


@dataclass(frozen=True)
class CodeError:
    type_name: str
    message: str
    line: int | None  # the innermost line of the student's file


def compile_source(source: bytes) -> CodeType:
    """Like the interpreter, accepts a BOM, CRLF and an encoding declaration."""
    return compile(source, CODE_FILE_NAME, "exec", dont_inherit=True)


def create_module(code: CodeType, **predefined: object) -> ModuleType:
    module = sys.modules[MODULE_NAME] = ModuleType(MODULE_NAME)  # dataclasses look it up there
    vars(module).update(predefined)
    exec(code, vars(module))
    return module


def describe_error(error: BaseException) -> CodeError:
    if isinstance(error, SyntaxError) and error.filename == CODE_FILE_NAME:
        return CodeError(type(error).__name__, error.msg[:MAX_MESSAGE_LENGTH], error.lineno)
    line = _find_first_line(reversed(list(walk_tb(error.__traceback__))))
    return CodeError(type(error).__name__, str(error)[:MAX_MESSAGE_LENGTH], line)


def find_running_line(frame: FrameType | None) -> int | None:
    """The innermost line of the student's file in the stack of `frame`."""
    return _find_first_line(walk_stack(frame))


def find_dumped_line(dump: str) -> int | None:
    """The innermost line of the student's file in the output of faulthandler."""
    match = _DUMP_FRAME_PATTERN.search(dump)
    return int(match[1]) if match else None


def _find_first_line(frames: Iterable[tuple[FrameType, int]]) -> int | None:
    # An instruction that jumps can have no line number.
    lines = (
        line or frame.f_code.co_firstlineno
        for frame, line in frames
        if frame.f_code.co_filename == CODE_FILE_NAME
    )
    return next(lines, None)

"""Stage 2: restart the shop with the student's code, and run the exercise's drill against it."""

import asyncio
import json
import subprocess
from dataclasses import dataclass
from http import HTTPStatus
from typing import TYPE_CHECKING
from uuid import uuid4

import msgspec

from servicekit.student_code import (
    BLOCK_TIMEOUT_SECONDS,
    FAILED_LOG_MESSAGE,
    REQUEST_FILE_NAME,
    STATUS_PATH,
    CodeError,
    ExerciseRequest,
    find_dumped_line,
)
from stand.client import ResponseError, StandClient, UnreachableError
from stand.drill.file import DrillFile, read_drill
from stand.drill.outcome import Outcome, Watcher
from stand.drill.run import Options, run_phases
from stand.engine.environment import ExperimentEnvironment, open_experiment
from stand.engine.interference import InconclusiveError
from stand.errors import StandError
from stand.exercise.behaviour.report import Failure, make_blocking_failure, make_error_failure
from stand.exercise.catalog import Exercise
from stand.i18n import _

if TYPE_CHECKING:
    from stand.runtime.interface import Runtime

POLL_INTERVAL_SECONDS = 0.5
LOG_LINE_COUNT = 5000  # a check writes a few hundred


@dataclass(frozen=True)
class LiveReport:
    """Either the drill's outcome, or the failure that ended the shop's process."""

    outcome: Outcome | None = None
    failure: Failure | None = None

    @property
    def passed(self) -> bool:
        return self.outcome is not None and self.outcome.passed


def read_live_drill(exercise: Exercise) -> DrillFile:
    return read_drill(exercise.directory / "live.yaml")


async def check_in_shop(
    host: "Runtime", exercise: Exercise, source: bytes, watcher: Watcher
) -> LiveReport:
    """Raises StandError if there is no verdict. On any exit, the shop runs its own code again."""
    client, file = StandClient.of(host.folder), read_live_drill(exercise)
    request = ExerciseRequest(
        uuid4().hex, exercise.name, exercise.entry_point, exercise.parameters, source
    )
    try:
        async with open_experiment(client, f"exercise {exercise.name}", host) as environment:
            # First, because a rollout to the base release would replace the student's process.
            await environment.prepare_baseline({})
            content = msgspec.json.encode(request)
            await environment.services.restart_with_file("shop", REQUEST_FILE_NAME, content)
            outcome = await _run_while_loaded(environment, file, watcher)
    except StandError:
        if failure := await asyncio.to_thread(_find_failure, host, request.run_id):
            return LiveReport(failure=failure)
        raise
    return LiveReport(outcome)


async def _run_while_loaded(
    environment: ExperimentEnvironment, file: DrillFile, watcher: Watcher
) -> Outcome:
    client = environment.client
    await _require_loaded(client)
    drill = asyncio.create_task(
        run_phases(client, file, Options(fail_fast=True), environment, watcher)
    )
    try:
        while not drill.done():
            await asyncio.wait([drill], timeout=POLL_INTERVAL_SECONDS)
            await _require_loaded(client)
        return drill.result()
    finally:
        drill.cancel()
        await asyncio.gather(drill, return_exceptions=True)


async def _require_loaded(client: StandClient) -> None:
    """A shop that has restarted runs its own patterns, which must not pass for the student's."""
    try:
        await client.request_json("shop", "GET", STATUS_PATH)
    except (ResponseError, UnreachableError) as error:
        if isinstance(error, ResponseError) and error.status != HTTPStatus.NOT_FOUND:
            raise
        raise InconclusiveError(
            _(
                "the shop is not running your code: it was stopped, or its image is out of date; "
                "see `stand logs shop`"
            )
        ) from None


def _find_failure(host: "Runtime", run_id: str) -> Failure | None:
    """Read from the shop's output why the process of `run_id` ended."""
    command = host.get_logs_command(["shop"], LOG_LINE_COUNT, follow=False)
    output = subprocess.run(
        command.arguments,
        env={**host.folder.environ, **command.environment},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    ).stdout.decode(errors="replace")
    output = output.partition(run_id)[2]
    for line in output.splitlines():
        if f'"msg": "{FAILED_LOG_MESSAGE}"' in line:
            record = json.loads(line[line.index('{"ts"') :])
            return make_error_failure(CodeError(**record["error"]))
    line_number = find_dumped_line(output)
    return make_blocking_failure(BLOCK_TIMEOUT_SECONDS, line_number) if line_number else None

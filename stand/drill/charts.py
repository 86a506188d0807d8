"""Evaluate a drill's `plot` and `timeline` expressions on its finished recording."""

from stand.drill.file import DrillFile
from stand.engine.document import KeyPath
from stand.engine.expression import Expression
from stand.engine.scope import Scope, UnmeasurableError
from stand.metrics import Points, UnknownMetricError

MAX_POINT_COUNT = 120


def build_charts(file: DrillFile, overall: Scope) -> dict[str, dict[str, Points]]:
    """Points by chart title and line label. A step with nothing to measure has no point."""
    steps = _split_into_steps(overall)
    return {
        title: {
            label: [
                (offset, value)
                for offset, scope in steps.items()
                if (value := _try_evaluate(file, ("plot", title, label), line, scope)) is not None
            ]
            for label, line in lines.items()
        }
        for title, lines in file.drill.plot.items()
    }


def build_timeline(file: DrillFile, overall: Scope) -> list[tuple[str, float | None]]:
    """The events in order of time, then those that never happened."""
    events = [
        (label, _try_evaluate(file, ("timeline", label), expression, overall))
        for label, expression in file.drill.timeline.items()
    ]
    return sorted(events, key=lambda event: (event[1] is None, event[1] or 0))


def _split_into_steps(overall: Scope) -> dict[float, Scope]:
    """A scope for each second, or each few seconds of a long drill, by the offset of its end."""
    duration, recording = overall.closed_at - overall.started_at, overall.recording
    step = max(1, round(duration / MAX_POINT_COUNT))
    scopes: dict[float, Scope] = {}
    for offset in range(step, int(duration) + 1, step):
        end = overall.started_at + offset
        phase = [scope for scope in recording.phases.values() if scope.opened_at < end][-1]
        scopes[offset] = Scope(recording, phase.variables, end - step, end - step, end, end)
    return scopes


def _try_evaluate(
    file: DrillFile, key_path: KeyPath, expression: Expression, scope: Scope
) -> float | None:
    try:
        return expression.evaluate(scope)
    except UnmeasurableError:
        return None
    except UnknownMetricError as error:
        raise file.document.make_error(key_path, str(error)) from None

"""Run the same storm against several presets."""

from collections.abc import Callable

from stand.client import StandClient
from stand.engine.environment import open_experiment
from stand.engine.presets import Preset
from stand.runtime.interface import Runtime
from stand.storm.faults import FaultInterval
from stand.storm.score import Score
from stand.storm.trial import Trial


async def compare_presets(
    client: StandClient,
    presets: list[Preset],
    intervals: list[FaultInterval],
    seed: int,
    host: Runtime | None,
    *,
    on_message: Callable[[str], None],
    on_fault: Callable[[FaultInterval], None],
) -> dict[str, Score]:
    """Each preset starts from the defaults. The stand is restored afterwards, even if cancelled."""
    async with open_experiment(client, "storm", host) as environment:
        for note in environment.notes:
            on_message(note)
        # Validate every preset before the first storm starts.
        values_by_name = {preset.name: preset.get_values(environment.knobs) for preset in presets}
        trial, scores = Trial(client, environment, intervals, seed, on_fault), {}
        for name, values in values_by_name.items():
            on_message(name)
            scores[name] = await trial.score_preset(values)
        return scores

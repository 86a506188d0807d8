"""Start a scenario's traffic and inject its faults."""

import asyncio
import time
from operator import attrgetter

from stand.engine.actions.kind import ActionContext
from stand.engine.actions.model import Action
from stand.engine.environment import ExperimentEnvironment
from stand.engine.host import HOST_ACTIONS
from stand.incident.host_relay import HostRelay
from stand.incident.model import Scenario
from stand.load.traffic import Traffic

MAX_INCIDENT_SECONDS = 90 * 60


async def inject_scenario(
    scenario: Scenario,
    environment: ExperimentEnvironment,
    traffic: Traffic,
    relay: HostRelay | None,
) -> None:
    """Returns after the last action. The traffic continues until the environment is closed.

    `relay` controls the services if `environment` cannot.
    """

    async def run_action(action: Action) -> None:
        if relay and action.action_name in HOST_ACTIONS:
            await relay.run_action(action.action_name, action.argument)
        else:
            await action.run(ActionContext(environment, traffic, "inject"))

    await traffic.prepare(scenario.load)
    await environment.set_hidden_fault(environment.knobs.parse_values(scenario.fault))
    for action in scenario.inject:
        if not action.at:
            await run_action(action)
    load_task = asyncio.create_task(traffic.offer(scenario.load, MAX_INCIDENT_SECONDS))
    environment.cleanup.callback(load_task.cancel)
    started_at = time.monotonic()
    for action in sorted(scenario.inject, key=attrgetter("at")):
        if action.at:
            await asyncio.sleep(started_at + action.at - time.monotonic())
            await run_action(action)

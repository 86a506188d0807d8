import asyncio

from servicekit.activity import IDLE_AFTER_SECONDS, ActivityMonitor


def test_a_service_is_idle_only_some_time_after_its_last_request_has_finished(clock):
    activity = ActivityMonitor(clock=clock)
    activity.record_request_start()
    clock.now += 100 * IDLE_AFTER_SECONDS
    assert not activity.is_idle
    activity.record_request_finish()
    assert not activity.is_idle
    clock.now += IDLE_AFTER_SECONDS
    assert activity.is_idle
    activity.disable_idling()
    assert not activity.is_idle


async def test_a_periodic_task_pauses_while_idle_and_resumes_with_a_request(clock):
    activity, steps = ActivityMonitor(clock=clock), []
    clock.now += IDLE_AFTER_SECONDS
    task = asyncio.create_task(activity.run_periodically(0, lambda: steps.append(clock())))

    async def run_iterations():
        for _ in range(20):
            await asyncio.sleep(0)

    await run_iterations()
    assert len(steps) == 1
    activity.record_request_start()
    await run_iterations()
    task.cancel()
    assert len(steps) > 10

"""A stall of the load generator never turns a healthy stand into a failed check."""

from stand.engine.scope import Recording, Scope
from stand.folder import Folder
from stand.incident.file import choose_scenario
from stand.incident.goals import build_goals
from stand.incident.stalls import is_failure_certain
from stand.load.visit import RequestResult

SCENARIO = choose_scenario(Folder.find(), 1, "flaky-payment").scenario
GOAL = build_goals(SCENARIO)[0]  # 85 % of 5 orders a second within 1 s, for 6 s


def simulate_verdict(latency, stalls, status=201):
    """The generator can neither send nor receive during a stall."""

    def skip_stalls(time):
        for start, end in stalls:
            time = end if start <= time < end else time
        return time

    requests = []
    for sent_at in (index / 5 for index in range(30)):
        received_at = skip_stalls(skip_stalls(sent_at) + latency)
        requests.append(
            RequestResult("buyers", "order", 1, 1, sent_at, received_at, status, "", {}, b"")
        )
    result = GOAL.expectation.evaluate("", Scope(Recording(results=requests), {}, 0, 0, 99, 99))
    if result.passed:
        return "pass"
    return "fail" if is_failure_certain(SCENARIO, GOAL, result, requests, stalls) else "none"


def test_a_healthy_stand_passes_or_has_no_verdict(random):
    verdicts = set()
    for _ in range(100):
        times = sorted(random.uniform(0, 7) for _ in range(2 * random.randint(1, 4)))
        stalls = list(zip(times[::2], times[1::2], strict=True))
        verdicts.add(simulate_verdict(random.uniform(0.01, 0.95), stalls))
    assert verdicts == {"pass", "none"}


def test_a_clear_failure_keeps_its_verdict_through_a_short_stall():
    assert simulate_verdict(1.1, []) == "fail"
    assert simulate_verdict(3, [(1, 1.8)]) == "fail"
    assert simulate_verdict(0.05, [(1, 1.3)], status=502) == "fail"

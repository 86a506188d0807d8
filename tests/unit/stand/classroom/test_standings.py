import asyncio
import threading
from itertools import combinations

import pytest

from stand.classroom.backends.local import LocalBackend
from stand.classroom.model import ClassIncident, Classroom
from stand.classroom.pages import render_page
from stand.classroom.scoreboard import poller
from stand.classroom.standings import rank_teams
from stand.client import UnreachableError
from stand.incident.progress import IncidentProgress, TeamProgress


def create_class(team_count, seeds=(1,)):
    classroom = Classroom()
    classroom.add_teams(team_count)
    for team in classroom.teams:
        team.is_stopped = False
    for seed in seeds:
        classroom.set_current_incident(ClassIncident("slow-mail", seed))
    return classroom


def create_progress(**fields):
    defaults = {"name": "slow-mail", "seed": 1, "score": 0, "time_to_score": 0}
    defaults |= {"is_diagnosed": False, "is_repaired": False}
    return IncidentProgress(**defaults | fields, hint_count=0, wrong_answer_count=0)


def test_a_higher_total_ranks_first_then_a_shorter_time(random):
    for _case in range(100):
        classroom = create_class(random.randint(1, 12), seeds=(1, 2))
        progress, expected_keys = {}, {}
        for team in classroom.teams:
            attempts = [
                create_progress(
                    seed=seed, score=random.choice([40, 100]), time_to_score=random.choice([30, 60])
                )
                for seed in random.sample([1, 2], random.randrange(3))
            ]
            progress[team.number] = TeamProgress(None, tuple(attempts))
            expected_keys[team.number] = (
                -sum(one.score for one in attempts),
                sum(one.time_to_score for one in attempts),
            )
        standings = rank_teams(classroom, progress, [])
        assert sorted(one.number for one in standings) == list(progress)
        assert standings[0].rank == 1
        for upper, lower in combinations(standings, 2):
            upper_key, lower_key = expected_keys[upper.number], expected_keys[lower.number]
            assert upper_key <= lower_key
            assert (upper.rank < lower.rank) == (upper_key < lower_key)


def test_the_total_has_the_last_attempt_at_each_incident_of_the_class():
    finished = [(1, 90), (1, 70), (2, 100), (3, 100)]  # seed 3 is not an incident of the class
    progress = TeamProgress(
        create_progress(seed=2, score=40, elapsed_seconds=5),
        tuple(create_progress(seed=seed, score=score) for seed, score in finished),
    )
    [standing] = rank_teams(create_class(1, seeds=(1, 2)), {1: progress}, [])
    assert (standing.score, standing.total_score) == (40, 110)


@pytest.mark.parametrize(
    ("fields", "expected_state", "expected_clock"),
    [
        ({}, "diagnosing", 99),
        ({"is_diagnosed": True}, "diagnosed", 99),
        ({"is_repaired": True}, "repaired", 99),
        ({"is_diagnosed": True, "is_repaired": True}, "solved", 30),
    ],
)
def test_the_clock_runs_until_the_incident_is_solved(fields, expected_state, expected_clock):
    progress = TeamProgress(create_progress(**fields, elapsed_seconds=99, time_to_score=30))
    [standing] = rank_teams(create_class(1), {1: progress}, [])
    assert (standing.state, standing.clock_seconds) == (expected_state, expected_clock)


def test_a_team_that_missed_the_current_incident_is_ready_and_a_stopped_one_is_absent():
    classroom = create_class(2, seeds=(1, 2))
    classroom.teams[1].is_stopped = True
    [standing] = rank_teams(classroom, {1: TeamProgress(None, (create_progress(score=80),))}, [])
    assert (standing.state, standing.score, standing.total_score) == ("ready", None, 80)


def test_the_page_escapes_names_and_omits_the_scenario():
    classroom = create_class(1)
    classroom.teams[0].name = "<script>x</script>"
    standings = rank_teams(classroom, {1: TeamProgress(create_progress(elapsed_seconds=65))}, [])
    page = render_page("standings.html", standings=standings)
    assert "&lt;script&gt;x" in page
    assert "1:05" in page
    assert "slow-mail" not in page


async def test_a_hanging_team_delays_no_other_and_keeps_its_score(store, monkeypatch):
    requests, timeout_event = [], threading.Event()

    class FakeConsole:
        """Team 2 answers its first request, and hangs on the second until `timeout_event`."""

        def __init__(self, backend, team):
            self.number = team.number

        def read_progress(self):
            requests.append(self.number)
            if self.number == 2 and requests.count(2) > 1:
                timeout_event.wait(60)
                raise UnreachableError
            score = requests.count(self.number)
            return TeamProgress(create_progress(score=score, elapsed_seconds=1))

    async def wait_for_standings(condition):
        async with asyncio.timeout(30):
            while True:
                standings = {one.number: one for one in await class_poller.read_standings()}
                if condition(standings):
                    return standings
                await asyncio.sleep(0.01)

    monkeypatch.setattr(poller, "TeamConsole", FakeConsole)
    monkeypatch.setattr(poller, "MIN_POLL_INTERVAL_SECONDS", 0)
    classroom = create_class(2)
    with store.hold_lock():
        store.write_class(classroom)
    class_poller = poller.ClassPoller(LocalBackend(store, classroom))
    await wait_for_standings(
        lambda standings: standings[1].total_score >= 5 and requests.count(2) > 1
    )
    assert requests.count(2) == 2
    timeout_event.set()
    standings = await wait_for_standings(lambda standings: standings[2].state == "unreachable")
    assert standings[2].total_score == 1

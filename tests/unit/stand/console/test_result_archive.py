from types import SimpleNamespace

import pytest

from stand.console.result_archive import ResultArchive
from stand.engine.result import Result
from stand.folder import Folder
from stand.incident.file import choose_scenario
from stand.incident.state import IncidentState

DRILL_RESULT = Result(kind="drill", item="stale-price", passed=True, score=50)


def create_manager(active=None):
    return SimpleNamespace(active=active, last_finished=None)


def read_after_restart(directory):
    return ResultArchive(directory, create_manager()).list_results()


@pytest.fixture
def state():
    state = IncidentState(choose_scenario(Folder.find(), 1, "slow-mail"), {"cache_ttl": 60})
    state.submit_diagnosis(["mail-slow"])
    return state


def test_an_incident_has_one_result_from_its_last_checkpoint_or_its_end(tmp_path, state):
    manager = create_manager(state)
    archive = ResultArchive(tmp_path, manager)
    archive.save_results()
    assert archive.list_results() == []
    assert [result.score for result in read_after_restart(tmp_path)] == [40]

    state.take_hint()
    manager.active, manager.last_finished = None, state  # as after the timeout
    archive.save_results()
    [result] = archive.list_results()
    assert result.score == 35
    assert archive.list_results() == read_after_restart(tmp_path) == [result]


def test_the_live_score_does_not_reveal_that_a_change_is_needless(tmp_path, state):
    manager = create_manager(state)
    archive = ResultArchive(tmp_path, manager)
    state.record_knob_values({"cache_ttl": 5})
    assert archive.get_progress().active.score == 40
    manager.active, manager.last_finished = None, state
    assert [progress.score for progress in archive.get_progress().finished] == [35]


def test_a_result_that_could_not_be_written_is_served_and_written_later(tmp_path):
    directory = tmp_path / "results"
    directory.touch()
    archive = ResultArchive(directory, create_manager())
    archive.add_result(DRILL_RESULT)
    with pytest.raises(FileExistsError):
        archive.save_results()
    assert archive.list_results() == [DRILL_RESULT]
    directory.unlink()
    archive.save_results()
    (directory / "truncated.json").write_text("{")
    assert read_after_restart(directory) == [DRILL_RESULT]

from datetime import timedelta

import msgspec

from stand.classroom.results import write_result
from stand.engine.result import Result, decode_result

RESULT = Result(student="Owls", kind="incident", item="../own file", passed=True, score=90)


def read_results(directory):
    return [decode_result(path.read_bytes()) for path in sorted(directory.iterdir())]


def test_writing_a_result_again_creates_no_duplicate(tmp_path):
    assert write_result(RESULT, tmp_path)
    assert not write_result(RESULT, tmp_path)
    assert read_results(tmp_path) == [RESULT]


def test_another_file_or_run_with_the_same_name_is_kept(tmp_path):
    write_result(RESULT, tmp_path)
    [path] = tmp_path.iterdir()
    path.write_text("notes")
    first = msgspec.structs.replace(RESULT, finished_at=RESULT.finished_at.replace(microsecond=0))
    second = msgspec.structs.replace(first, finished_at=first.finished_at + timedelta(seconds=0.5))
    is_new = [write_result(result, tmp_path) for result in (first, second, first, second)]
    assert is_new == [True, True, False, False]
    assert path.read_text() == "notes"
    assert len(list(tmp_path.iterdir())) == 3


def test_a_renamed_team_keeps_one_file_and_a_score_that_the_instructor_corrected(tmp_path):
    write_result(msgspec.structs.replace(RESULT, score=95), tmp_path)
    assert not write_result(RESULT.with_student("Foxes"), tmp_path)
    assert [(one.student, one.score) for one in read_results(tmp_path)] == [("Foxes", 95)]

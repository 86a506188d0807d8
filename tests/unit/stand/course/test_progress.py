"""The stored progress, and how two copies of it merge."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import reduce

import msgspec
import pytest

from servicekit.http.limits import MAX_BODY_BYTES
from stand.engine.progress import (
    MAX_ENTRY_COUNT,
    Progress,
    ProgressEntry,
    get_progress_path,
    read_progress,
    record_result,
)
from stand.errors import StandError
from stand.folder import Folder
from tests.support.results import FIRST_TIME, make_result


def make_entry(item, minute, passed=True, score=100):
    return ProgressEntry("drill", item, passed, score, FIRST_TIME + timedelta(minutes=minute))


def merge_all(copies):
    return reduce(Progress.merge_entries, copies, Progress())


def test_copies_merge_to_the_best_result_of_each_item_in_any_order(random):
    entries = [
        make_entry(random.choice("abcde"), minute, random.random() < 0.3, random.randrange(5))
        for minute in range(40)
    ]
    copies = [Progress(tuple(entries[index::4])) for index in range(4)]
    merged = merge_all(copies)
    assert merge_all(random.sample(copies * 2, 8)) == merged
    assert {entry.item for entry in merged.entries} == {entry.item for entry in entries}
    for best in merged.entries:
        grades = [(entry.passed, entry.score) for entry in entries if entry.item == best.item]
        assert (best.passed, best.score) == max(grades)


def test_a_reset_deletes_the_earlier_entries_of_the_other_copy_too():
    later = make_entry("a", 2, score=10)
    after_reset = Progress((later,), reset_at=FIRST_TIME + timedelta(minutes=1))
    stale = Progress((make_entry("a", 0), make_entry("b", 0)))
    assert (
        stale.merge_entries(after_reset).entries
        == after_reset.merge_entries(stale).entries
        == (later,)
    )


def test_the_progress_keeps_the_latest_items_and_fits_in_a_request():
    entries = tuple(make_entry(f"{minute:060}", minute) for minute in range(MAX_ENTRY_COUNT * 2))
    merged = Progress().merge_entries(Progress(entries))
    assert merged.entries == entries[MAX_ENTRY_COUNT:]
    assert len(msgspec.json.encode(merged)) < MAX_BODY_BYTES


def test_concurrent_writers_lose_nothing(tmp_path):
    stand_directory = Folder(tmp_path / "new", {})
    results = [make_result(item=str(index)) for index in range(40)]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(record_result, [stand_directory] * 40, results))
    assert len(read_progress(stand_directory).entries) == 40


@pytest.mark.parametrize("content", ["{", '{"version": 2}'])
def test_an_unreadable_file_is_named_and_not_overwritten(tmp_path, content):
    stand_directory = Folder(tmp_path, {})
    get_progress_path(stand_directory).write_text(content)
    with pytest.raises(StandError, match=r"cannot read the progress in .*\.progress\.json"):
        record_result(stand_directory, make_result())
    assert get_progress_path(stand_directory).read_text() == content

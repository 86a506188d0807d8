"""The history's file: its order, its bound, and what it never stores."""

import pytest

from servicekit.history import store as store_module
from servicekit.history.model import ChangeSource, Difference, sanitize_text
from servicekit.history.store import HistoryStore, HistoryUnavailableError

SOURCE = ChangeSource("cli")


def test_two_services_share_one_sequence_of_ids_and_old_entries_are_deleted(tmp_path, monkeypatch):
    monkeypatch.setattr(store_module, "MAX_ENTRY_COUNT", 5)
    stores = [HistoryStore(tmp_path), HistoryStore(tmp_path)]
    for value in range(1, 13):
        stores[value % 2].add_entry("config", "shop", SOURCE, [Difference("a", value - 1, value)])
    entries = HistoryStore(tmp_path).list_entries()
    assert [(entry.id, entry.diff[0].new) for entry in entries] == [(n, n) for n in range(8, 13)]
    assert [entry.id for entry in stores[0].list_entries(limit=2)] == [11, 12]
    assert stores[0].list_entries(since=entries[-1].time + 1) == []


def test_net_entries_replay_to_the_current_values(tmp_path, random):
    store, values = HistoryStore(tmp_path), {"a": 0, "b": "off", "c": False}
    replayed = dict(values)
    assert store.add_net_entry("shop", SOURCE, values) is None
    for _ in range(30):
        key = random.choice(list(values))
        values[key] = random.choice({"a": [0, 1, 2.5], "b": ["off", "on"], "c": [False, True]}[key])
        if random.random() < 0.5:
            store.add_net_entry("shop", SOURCE, values)
    store.add_net_entry("shop", SOURCE, values)
    for entry in store.list_entries():
        for difference in entry.diff:
            assert replayed[difference.key] == difference.old != difference.new
            replayed[difference.key] = difference.new
    assert replayed == values


def test_a_damaged_file_is_named_and_left_as_it_is(tmp_path):
    path = tmp_path / "history.sqlite3"
    path.write_text("not a database" * 100)
    with pytest.raises(HistoryUnavailableError) as error:
        HistoryStore(tmp_path).list_entries()
    assert str(path) in error.value.body["detail"]
    assert path.read_text() == "not a database" * 100


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("token s3cret leaked", "token *** leaked"),
        ("use postgresql://shop:p@ss@db/shop now", "use postgresql://***@db/shop now"),
        ("two\nlines \x1b[2J", "two lines  [2J"),
        ("Анна, anna@shop.lab", "Анна, anna@shop.lab"),
    ],
)
def test_secrets_and_control_characters_are_removed(text, expected):
    assert sanitize_text(text, "s3cret") == expected

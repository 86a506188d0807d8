import json
import stat

import pytest

from stand.classroom.model import ClassIncident, Classroom
from stand.data_directory import DataDirectory
from stand.errors import StandError
from stand.folder import Folder


def create_class(team_count, *names):
    classroom = Classroom()
    classroom.add_teams(team_count, names)
    return classroom


def save_class(store, classroom):
    with store.hold_lock():
        store.write_class(classroom)


def test_the_file_is_private_and_reads_back_equal(store):
    classroom = create_class(3, 'Совы "$HOME" \\ <b>')
    classroom.set_current_incident(ClassIncident("own", 7), b"title: \xff")
    save_class(store, classroom)
    assert store.read_class() == classroom
    assert stat.S_IMODE(store.file.stat().st_mode) == 0o600
    assert [path.name for path in store.path.iterdir()] == ["class.json"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", "cannot read"),
        ("[]", "Expected `object`"),
        ('{"version": 2}', "version is 2, and this stand reads 1"),
        ('{"version": 1, "teams": [{"number": "../x", "name": "a"}]}', r"teams\[0\].number"),
    ],
)
def test_an_invalid_file_is_reported_and_not_taken_for_no_class(store, content, expected):
    store.path.mkdir(parents=True)
    store.file.write_text(content)
    with pytest.raises(StandError, match=expected):
        store.find_class()


def test_a_second_command_is_refused_while_the_first_holds_the_lock(store):
    with store.hold_lock():
        with pytest.raises(StandError, match="another `stand class`"), store.hold_lock():
            pass
        store.write_class(create_class(1))
    with store.hold_lock():
        assert json.loads(store.file.read_text())["version"] == 1


def test_the_class_neither_moves_the_instructors_data_nor_is_wiped_with_it(store):
    save_class(store, create_class(1))
    instructor = store.stand_directory
    data_directory = DataDirectory(instructor.data_directory)
    assert data_directory.path == instructor.data_root
    data_directory.reserve_paths("logs/shop.log")
    data_directory.delete_own_files()
    assert store.read_class().teams
    assert Folder(instructor.path, instructor.environ).data_directory == instructor.data_root


def test_any_sequence_of_counts_keeps_every_team_and_its_token(random):
    classroom, tokens = Classroom(), {}
    for _step in range(20):
        team_count = random.randint(1, 50)
        classroom.add_teams(team_count)
        current = {team.number: team.token for team in classroom.teams}
        assert tokens.items() <= current.items()
        assert list(current) == list(range(1, max(team_count, len(tokens)) + 1))
        assert len({*current.values(), classroom.admin_token}) == len(current) + 1
        tokens = current


@pytest.mark.parametrize(
    ("team_count", "names", "expected"),
    [
        (51, [], "at most 50 teams"),
        (10**12, [], "at most 50 teams"),
        (1, ["a", "b"], "more names"),
        (1, [" \t"], "1 to 60 characters"),
        (1, ["x" * 61], "1 to 60 characters"),
        (2, ["Ёжики", "ежики"], "two teams are named"),
        (2, ["team 2"], "two teams are named"),
    ],
)
def test_invalid_teams_are_refused(team_count, names, expected):
    with pytest.raises(StandError, match=expected):
        create_class(team_count, *names)


def test_teams_are_selected_by_number_or_name():
    classroom = create_class(4, "Owls,\x1b Inc")
    selected = classroom.select_teams(["4, 3", "owls, inc", "3"])
    assert [team.number for team in selected] == [1, 3, 4]
    for selector in ("5", "", "1,5"):
        with pytest.raises(StandError, match="there is no team"):
            classroom.select_teams([selector])


@pytest.mark.parametrize("host", ["", "0.0.0.0", "http://lab", "lab:80", "a b", "-a", "lab\n"])
def test_an_invalid_host_is_refused(host):
    with pytest.raises(StandError, match="--host must be"):
        Classroom().set_public_host(host)


def test_only_a_host_that_is_not_loopback_opens_the_consoles():
    classroom = Classroom()
    assert classroom.bind_address == "127.0.0.1"
    classroom.set_public_host("lab.example")
    assert classroom.bind_address == "0.0.0.0"
    assert classroom.get_public_url(20000) == "http://lab.example:20000"
    classroom.set_public_host("localhost")
    assert classroom.bind_address == "127.0.0.1"


@pytest.mark.parametrize("text", ["", "20000", "3000-2000", "80-2000", "30000-40000", "a-b"])
def test_an_invalid_port_range_is_refused(text):
    with pytest.raises(StandError, match="--ports must be"):
        Classroom().set_port_range(text)

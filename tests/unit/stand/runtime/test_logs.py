import subprocess

import pytest

from stand.errors import StandError
from stand.runtime.logs import build_logs_command


@pytest.fixture
def data_directory(tmp_path):
    path = tmp_path / "it's $data"
    (path / "logs").mkdir(parents=True)
    files = {"shop.log.2": "1\n2\n", "shop.log.1": "3\n4\n", "shop.log": "5\n", "redis.log": "r\n"}
    for name, text in files.items():
        (path / "logs" / name).write_text(text)
    return path


@pytest.mark.parametrize(("line_count", "expected"), [(0, "12345"), (1, "5"), (4, "2345")])
def test_rotated_files_are_printed_oldest_first(data_directory, line_count, expected):
    command = build_logs_command(data_directory, ["shop"], line_count, follow=False)
    assert subprocess.check_output(command.arguments, text=True).split() == list(expected)


@pytest.mark.parametrize(("line_count", "expected"), [(0, "12345"), (1, "5"), (4, "2345")])
def test_follow_starts_with_the_same_lines(data_directory, line_count, expected):
    command = build_logs_command(data_directory, ["shop"], line_count, follow=True)
    with subprocess.Popen(command.arguments, stdout=subprocess.PIPE, text=True) as process:
        lines = []
        while (line := process.stdout.readline().strip()) not in ("", "5"):
            lines.append(line)
        process.terminate()
    assert [*lines, line] == list(expected)


def test_each_of_several_services_has_a_heading(data_directory):
    command = build_logs_command(data_directory, ["shop", "loki", "redis"], 1, follow=False)
    assert subprocess.check_output(command.arguments, text=True).splitlines() == [
        f"==> {data_directory}/logs/shop.log <==",
        "5",
        f"==> {data_directory}/logs/redis.log <==",
        "r",
    ]


def test_a_service_that_never_ran_is_reported(data_directory):
    with pytest.raises(StandError, match="has no logs of loki"):
        build_logs_command(data_directory, ["loki"], 100, follow=False)

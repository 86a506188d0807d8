import pytest

from stand.envfile import read_env, read_variable, write_env
from stand.errors import StandError


@pytest.mark.parametrize("line", ["A=1", "A = 1 ", "A='1'", 'A="1" # один', "export A=1 # one"])
def test_quotes_comments_crlf_and_bom_are_accepted(tmp_path, line):
    (tmp_path / ".env").write_text(f"{line}\r\n\r\n# Заметка\r\nB=\r\n", encoding="utf-8-sig")
    assert read_env(tmp_path / ".env") == {"A": "1", "B": ""}


@pytest.mark.parametrize("line", ["A", "A: 1", "A= # none", "A=se$cret", 'A="1', "A=1\t# one"])
def test_an_ambiguous_line_is_rejected_by_number_without_its_value(tmp_path, line):
    (tmp_path / ".env").write_text(f"B=1\n{line}\n")
    with pytest.raises(StandError, match=r"\.env, line 2: expected KEY=value") as error:
        read_env(tmp_path / ".env")
    assert "cret" not in str(error.value)


def test_reading_one_variable_validates_only_its_own_lines(tmp_path):
    (tmp_path / ".env").write_text("A=1\nAB: 2\nA=3\n")
    assert read_variable(tmp_path / ".env", "A") == "3"
    assert read_variable(tmp_path / ".env", "C") == ""
    with pytest.raises(StandError, match="line 2"):
        read_variable(tmp_path / ".env", "AB")


def test_writing_a_key_keeps_every_other_line(tmp_path):
    (tmp_path / ".env").write_text("# Заметка\nA=1\nAB=2")
    write_env(tmp_path / ".env", ["A=3", "C=4"])
    assert (tmp_path / ".env").read_text() == "# Заметка\nA=3\nAB=2\nC=4\n"

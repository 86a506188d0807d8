"""The `stand` command with STAND_LANG=ru."""

import json
import os
import re
import subprocess
import sys

import pytest
import typer.main
from typer.testing import CliRunner

from stand.cli.app import app
from stand.i18n import use_language
from tests.support import ROOT

ENGLISH_SENTENCE = re.compile(r"\b(the|is|of|for|with|this|and|must|not)\b(?!-)", re.IGNORECASE)


def iter_command_paths(command, path=()):
    if command.add_help_option:
        yield path
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from iter_command_paths(subcommand, (*path, name))


def find_english(output):
    """Options such as --for are not prose."""
    return ENGLISH_SENTENCE.findall(re.sub(r"--[\w-]+|`[^`]*`|\S*[/_]\S*", "", output))


def test_every_help_page_is_russian():
    with use_language("ru"):
        root = typer.main.get_command(app)
        for path in iter_command_paths(root):
            output = CliRunner().invoke(app, [*path, "--help"]).output
            assert "Использование: " in output, path
            assert "Показать эту справку" in output, path
            assert find_english(output) == [], output
    assert "Show this message and exit." in CliRunner().invoke(app, ["--help"]).output


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("lod", "Нет команды 'lod'. Может быть, 'load'?"),
        ("load --rate x", "Недопустимое значение '--rate' / '-r': должно быть числом"),
        ("load --rate", "Параметру '--rate' нужно значение."),
        ("storm --rounds 0", "должно быть не меньше 1"),
        ("status --xyz", "Нет параметра --xyz"),
        ("status extra", "Лишние аргументы (extra)"),
        ("kill", "Не указан аргумент"),
        ("preset --lang de", "'de' нет среди 'en', 'ru'."),
    ],
)
def test_a_usage_error_is_russian(arguments, expected):
    with use_language("ru"):
        result = CliRunner().invoke(app, arguments.split(), env={"COLUMNS": "200"})
    assert result.exit_code == 2
    assert expected in result.output
    assert "Ошибка" in result.output


def test_the_language_can_be_set_in_the_env_file_and_overridden_by_lang(tmp_path):
    def read_error(*options):
        environ = {key: value for key, value in os.environ.items() if key != "STAND_LANG"}
        command = [sys.executable, "-m", "stand", "preset", "absent", *options]
        environ["STAND_DIR"] = str(tmp_path)
        return subprocess.run(command, env=environ, cwd=ROOT, capture_output=True, text=True).stderr

    (tmp_path / ".env").write_text("STAND_LANG=ru\n")
    assert "не удалось найти пресет absent" in read_error()
    assert "there is no preset absent" in read_error("--lang", "en")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("status", "работает"),
        ("config timeout", "по умолчанию"),
        ("audit", "Сверка"),
        ("load product --visits 2", "визитов 2 из 2"),
        ("set fail_rate=7", "fail_rate: ожидалось число от 0 до 1, получено '7'"),
        ("set db_pool_min=99", "значение DB_POOL_MIN должно быть не больше DB_POOL_MAX"),
    ],
)
def test_a_commands_output_is_russian(stand, arguments, expected):
    result = stand.run_cli(*arguments.split(), check=False, STAND_LANG="ru")
    assert expected in result.stdout + result.stderr
    assert find_english(result.stdout + result.stderr) == []


def test_json_is_the_same_in_both_languages(stand):
    """The time limit ends this run, and the summary says so in a sentence."""
    arguments = ("load", "product", "--visits", "99", "--rate", "2", "--duration", "1s", "--json")
    summary = json.loads(stand.run_cli(*arguments, check=False, STAND_LANG="ru").stdout)
    assert summary["shortfalls"][-1].startswith("The time limit of 1 s")

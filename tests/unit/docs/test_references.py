"""Every page, knob, metric, drill, command and path that the docs name exists."""

import json
import re

import pytest
import typer.main

from payment.settings import PaymentKnobs
from servicekit.config.settings import get_settings_metadata
from shop.knobs import ShopKnobs
from stand.cli.app import app
from tests.support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))

KNOB_NAMES = {
    name
    for model in (PaymentKnobs, ShopKnobs)
    for knob in get_settings_metadata(model).values()
    for name in (knob.key, knob.variable)
}
# tests/unit/devtools checks that this page matches the declarations.
METRICS = set(
    re.findall(
        r"(?m)^\| `(\w+)` \| (?:counter|gauge|histogram|summary) ",
        (ROOT / "docs/reference.md").read_text(),
    )
)
DRILLS = {path.stem for path in ROOT.glob("drills/*.yaml")}
DASHBOARDS = {
    json.loads(path.read_text())["uid"] for path in ROOT.glob("grafana/dashboards/*.json")
}
COMMANDS = set(typer.main.get_command(app).commands)
SOURCE_DIRECTORIES = [
    *("shop", "payment", "servicekit", "stand", "devtools"),
    *("prometheus", "incidents", "presets"),
]
SOURCE_WORDS = {
    word
    for directory in SOURCE_DIRECTORIES
    for path in (ROOT / directory).rglob("*")
    if path.suffix in (".py", ".sql", ".yml", ".yaml", ".js")
    for word in re.findall(r"\w+", path.read_text())
}
THIRD_PARTY_WORDS = {
    "container_cpu_usage_seconds_total",
    "parentbased_always_on",
    "dns_opt",
    "http_proxy",
    "https_proxy",
}


def extract_code(page):
    """Return each inline code span, and each line of a shell block without its comment."""
    text = page.read_text()
    blocks = re.findall(r"(?ms)^```(?:sh|console)\n(.*?)^```", text)
    inline = re.findall(r"`([^`\n]+)`", re.sub(r"(?ms)^```.*?^```", "", text))
    return inline + [line.partition(" #")[0] for block in blocks for line in block.splitlines()]


def find_in_code(page, pattern):
    return {match for code in extract_code(page) for match in re.findall(pattern, code)}


def list_anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_relative_links_and_their_anchors_exist(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in list_anchors(target), f"{path}#{anchor}"


@each_page
def test_knobs_metrics_drills_dashboards_and_commands_exist(page):
    assignments = " ".join(find_in_code(page, r"stand set((?: \w+=\S+)+)"))
    assert set(re.findall(r"(\w+)=", assignments)) - {"KEY"} - KNOB_NAMES == set()
    metrics = find_in_code(page, r"(?<![\w.])((?:shop|http|telemetry)_[a-z_]+[a-z])\b(?![_*/.:])")
    metrics = {re.sub(r"_(bucket|sum|count)$", "", name) for name in metrics}
    assert metrics - METRICS - THIRD_PARTY_WORDS - {"http_status"} == set()  # a JSON key
    assert find_in_code(page, r"stand drill ([a-z][a-z-]+)(?:\s|$)") - DRILLS == set()
    assert find_in_code(page, r"^shop-(?!stand)[a-z-]+$") - DASHBOARDS - DRILLS == set()
    assert find_in_code(page, r"(?:^|scripts/)stand ([a-z][a-z-]+)") - COMMANDS == set()


@each_page
def test_snake_case_identifiers_occur_in_the_source(page):
    identifiers = find_in_code(page, r"^([a-z]+(?:_[a-z]+)+)(?:=\S+)?$")
    assert identifiers - SOURCE_WORDS - THIRD_PARTY_WORDS == set()


@each_page
def test_source_paths_exist(page):
    directories = "shop|payment|servicekit|stand|devtools|scripts|tests"
    paths = find_in_code(page, rf"^(?:{directories})/[\w./]*$")
    assert {path for path in paths if not (ROOT / path).exists()} == set()


def test_every_page_can_be_reached_from_the_readme():
    reached, pending = set(), [ROOT / "README.md"]
    while pending:
        reached.add(page := pending.pop())
        links = re.findall(r"\]\((?!https?:)([^)#]+\.md)", page.read_text())
        pending += {(page.parent / link).resolve() for link in links} - reached
    assert set(ROOT.glob("docs/**/*.md")) - reached == set()

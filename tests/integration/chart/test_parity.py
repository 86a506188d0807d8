"""The chart starts the same stand as compose.yaml, however it is distributed."""

import subprocess
import sys
import tomllib
import zipfile

import pytest
import yaml

from devtools.chart import CHART_PATH
from devtools.reference import list_knob_variables
from stand.runtime.compose_config import interpolate_variables, read_compose_services
from tests.support import ROOT
from tests.support.chart import CHART, RenderedChart, run_helm

COMPOSE_SERVICES = read_compose_services()
FIXED_TOKEN = "adminToken: secret"


@pytest.mark.parametrize("values", ["", "{ingress: {host: a.lab, shopHost: b.lab}, teamToken: t}"])
def test_helm_lint_passes(values):
    result = run_helm("lint", "--strict", CHART, "--values=-", values=values)
    assert result.returncode == 0, result.stdout


def test_the_chart_has_the_version_of_the_project():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    metadata = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert (metadata["version"], metadata["appVersion"]) == (version, version)


def test_every_knob_has_its_default_and_can_be_overridden(chart):
    defaults = {variable.name: variable.default for variable in list_knob_variables()}
    overrides = {name: f"other-{name}" for name in defaults}
    overridden = RenderedChart(yaml.safe_dump({"variables": overrides}))
    for rendered, expected in ((chart, defaults), (overridden, overrides)):
        actual = rendered.get_environment("shop") | rendered.get_environment("payment")
        assert expected.items() <= actual.items()


@pytest.mark.parametrize("prefix", ["", "mirror.lab/hub/"])
def test_the_upstream_images_are_those_of_compose(prefix):
    chart = RenderedChart(f"imagePrefix: '{prefix}'")
    for name in ("postgres", "redis", "gateway", "prometheus"):
        expected = interpolate_variables(COMPOSE_SERVICES[name]["image"], {"IMAGE_PREFIX": prefix})
        assert chart.get_container(name)["image"] == expected


@pytest.mark.parametrize("name", ["shop", "postgres"])
def test_the_limits_are_those_of_compose(chart, name):
    limits, service = chart.get_container(name)["resources"]["limits"], COMPOSE_SERVICES[name]
    assert float(limits["cpu"]) == float(service["cpus"])
    assert limits["memory"] == service["mem_limit"].upper() + "i"


def test_every_address_is_a_port_of_a_service(chart):
    addresses = {
        f"{name}:{port['port']}"
        for name, service in chart.get_objects("Service").items()
        for port in service["spec"]["ports"]
    }
    config = yaml.safe_load(chart.get_objects("ConfigMap")["prometheus"]["data"]["prometheus.yml"])
    used = {
        value.removeprefix("http://")
        for name in chart.pods
        for value in chart.get_environment(name).values()
        if value.startswith("http://")
    }
    for job in config["scrape_configs"]:
        used |= {target for group in job.get("static_configs", ()) for target in group["targets"]}
        used |= {f"{dns['names'][0]}:{dns['port']}" for dns in job.get("dns_sd_configs", ())}
    assert {"shop:8000", "telemetry:8004", "gateway:8082"} <= used <= addresses


def test_prometheus_loads_every_rule(chart):
    files = chart.get_objects("ConfigMap")["prometheus"]["data"]
    [rule_file] = yaml.safe_load(files["prometheus.yml"])["rule_files"]
    paths = sorted(ROOT.glob("prometheus/rules/*.yml"))
    expected = [group for path in paths for group in yaml.safe_load(path.read_text())["groups"]]
    assert yaml.safe_load(files[rule_file])["groups"] == expected


def test_the_helm_package_renders_like_the_clone(tmp_path):
    assert run_helm("package", CHART, "--destination", tmp_path).returncode == 0
    [archive] = tmp_path.iterdir()
    assert RenderedChart(FIXED_TOKEN, chart=archive).text == RenderedChart(FIXED_TOKEN).text


def test_the_chart_in_the_wheel_renders_like_the_clone(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "-twheel", "-d", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    shipped = tmp_path / "stand/shipped" / CHART_PATH
    assert RenderedChart(FIXED_TOKEN, chart=shipped).text == RenderedChart(FIXED_TOKEN).text

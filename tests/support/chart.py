"""Render the Helm chart without a cluster."""

import subprocess

import yaml

from devtools.chart import CHART_PATH
from stand.runtime.programs import get_program_path
from tests.support import ROOT

CHART = ROOT / CHART_PATH


def run_helm(*arguments, values=""):
    """`values` is the standard input."""
    command = [get_program_path("helm"), *arguments]
    return subprocess.run(command, input=values, capture_output=True, text=True)


def get_render_error(values):
    result = run_helm("template", "stand", CHART, "--values=-", values=values)
    assert result.returncode != 0
    return result.stderr


class RenderedChart:
    """`values` is the text of a values file."""

    def __init__(self, values="", *arguments, chart=CHART):
        result = run_helm("template", "stand", chart, "--values=-", *arguments, values=values)
        assert result.returncode == 0, result.stderr
        self.text = result.stdout
        self.objects = list(filter(None, yaml.load_all(self.text, yaml.CSafeLoader)))
        self.workloads = self.get_objects("Deployment") | self.get_objects("StatefulSet")
        self.pods = {name: each["spec"]["template"] for name, each in self.workloads.items()}

    def get_objects(self, kind):
        return {each["metadata"]["name"]: each for each in self.objects if each["kind"] == kind}

    def get_container(self, service):
        [container] = self.pods[service]["spec"]["containers"]
        return container

    def get_environment(self, service):
        """The variables that have a literal value."""
        entries = self.get_container(service)["env"] or ()
        return {entry["name"]: entry["value"] for entry in entries if "value" in entry}

    def select_pods(self, labels):
        return {
            name
            for name, pod in self.pods.items()
            if labels.items() <= pod["metadata"]["labels"].items()
        }

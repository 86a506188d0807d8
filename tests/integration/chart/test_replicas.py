"""The Deployment that a drill derives from the chart's shop."""

import pytest

from stand.folder import REPLICAS_NAME
from stand.runtime.kubernetes.replicas import PodOptions, build_deployment

PROBES = ("startupProbe", "readinessProbe", "livenessProbe")


@pytest.fixture
def build_pod(chart):
    shop = chart.workloads["shop"] | {"metadata": {"name": "shop", "uid": "1"}}

    def build(variables=None, **options):
        return build_deployment(shop, 2, PodOptions(**options), variables or {})["spec"]["template"]

    return build


def test_replicas_are_isolated_and_only_their_own_service_routes_to_them(chart, build_pod):
    labels = build_pod()["metadata"]["labels"].items()
    services = {name: each["spec"] for name, each in chart.get_objects("Service").items()}
    selecting = [name for name, spec in services.items() if spec["selector"].items() <= labels]
    assert selecting == [REPLICAS_NAME]
    assert "publishNotReadyAddresses" not in services[REPLICAS_NAME]
    policy = chart.get_objects("NetworkPolicy")["isolation"]["spec"]
    assert policy["podSelector"]["matchLabels"].items() <= labels


def test_replicas_share_no_file_with_the_shop(build_pod):
    assert all("emptyDir" in volume for volume in build_pod()["spec"]["volumes"])


def test_a_knob_replaces_the_variable_of_the_chart(build_pod):
    [container] = build_pod({"SHUTDOWN_GRACE": "15"})["spec"]["containers"]
    values = [entry["value"] for entry in container["env"] if entry["name"] == "SHUTDOWN_GRACE"]
    assert values == ["15"]


@pytest.mark.parametrize(
    ("options", "expected_paths"),
    [
        ({}, {}),
        ({"readiness_probe": "/readyz"}, {"readinessProbe": "/readyz"}),
        ({"liveness_probe": "/readyz"}, {"livenessProbe": "/readyz", "startupProbe": "/healthz"}),
    ],
)
def test_replicas_have_the_requested_probes_only(build_pod, options, expected_paths):
    [container] = build_pod(**options)["spec"]["containers"]
    paths = {name: container[name]["httpGet"]["path"] for name in PROBES if name in container}
    assert paths == expected_paths

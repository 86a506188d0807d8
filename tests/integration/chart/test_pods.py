"""Security, probes and volumes of the rendered pods."""

from collections import defaultdict

from tests.support.chart import RenderedChart

CORE_SERVICES = {"shop", "payment", "worker", "console", "telemetry", "postgres", "redis"}
RESTRICTED_VOLUME_TYPES = {"configMap", "emptyDir", "persistentVolumeClaim", "secret"}


def list_containers(pod):
    return [*pod["spec"].get("initContainers", ()), *pod["spec"]["containers"]]


def get_claim_users(chart):
    users = defaultdict(set)
    for name, pod in chart.pods.items():
        for volume in pod["spec"]["volumes"]:
            if claim := volume.get("persistentVolumeClaim"):
                users[claim["claimName"]].add(name)
    return users


def test_each_service_selects_its_own_pod_even_if_it_is_not_ready(chart):
    assert set(chart.pods) == CORE_SERVICES | {"gateway", "prometheus"}
    for name in chart.pods:
        service = chart.get_objects("Service")[name]["spec"]
        assert chart.select_pods(service["selector"]) == {name}
        assert service["publishNotReadyAddresses"]


def test_a_disabled_service_leaves_no_object():
    chart = RenderedChart("{gateway: {enabled: false}, prometheus: {enabled: false}}")
    assert set(chart.pods) == CORE_SERVICES
    assert not {"gateway", "prometheus"} & {each["metadata"]["name"] for each in chart.objects}


def test_pods_meet_the_restricted_security_standard(chart):
    for pod in chart.pods.values():
        spec, context = pod["spec"], pod["spec"]["securityContext"]
        assert context["runAsNonRoot"]
        assert context["runAsUser"] > 0
        assert context["seccompProfile"] == {"type": "RuntimeDefault"}
        assert not {"hostNetwork", "hostPID", "hostIPC"} & set(spec)
        assert all(set(volume) - {"name"} <= RESTRICTED_VOLUME_TYPES for volume in spec["volumes"])
        for container in list_containers(pod):
            assert container["securityContext"] == {
                "allowPrivilegeEscalation": False,
                "readOnlyRootFilesystem": True,
                "capabilities": {"drop": ["ALL"]},
            }


def test_pods_get_no_api_token_and_no_service_links(chart):
    for pod in chart.pods.values():
        assert pod["spec"]["automountServiceAccountToken"] is False
        assert pod["spec"]["enableServiceLinks"] is False


def test_containers_have_requests_and_limits(chart):
    for pod in chart.pods.values():
        for container in list_containers(pod):
            resources = container["resources"]
            assert set(resources["requests"]) == set(resources["limits"]) == {"cpu", "memory"}


def test_probes_that_restart_a_container_need_no_response_from_it(chart):
    for name in chart.pods:
        container = chart.get_container(name)
        ports = [port["containerPort"] for port in container["ports"]]
        assert container["startupProbe"]["tcpSocket"]["port"] in ports
        assert container["livenessProbe"]["tcpSocket"]["port"] in ports
        assert {"httpGet", "exec"} & set(container["readinessProbe"])
    assert chart.get_container("shop")["readinessProbe"]["httpGet"]["path"] == "/readyz"


def test_every_claim_is_mounted_and_survives_an_uninstall(chart):
    claims = chart.get_objects("PersistentVolumeClaim")
    assert {"pgdata", "ledger", "history", "console"} <= set(claims) == set(get_claim_users(chart))
    for claim in claims.values():
        assert claim["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep"
        assert claim["spec"]["accessModes"] == ["ReadWriteOnce"]


def test_a_claim_has_one_writer_or_its_writers_share_a_node(chart):
    for users in get_claim_users(chart).values():
        for name in users:
            if len(users) == 1:
                assert chart.workloads[name]["kind"] == "StatefulSet"
                continue
            affinity = chart.pods[name]["spec"]["affinity"]["podAffinity"]
            [term] = affinity["requiredDuringSchedulingIgnoredDuringExecution"]
            assert term["topologyKey"] == "kubernetes.io/hostname"
            assert chart.select_pods(term["labelSelector"]["matchLabels"]) == users

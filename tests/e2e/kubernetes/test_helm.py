"""One stand that plain Helm installs, upgrades and uninstalls."""

import shutil
from base64 import b64decode

import pytest
import yaml

from stand.runtime.kubernetes.chart import CHART_DIRECTORY, read_chart_services
from tests.support import Buyer, wait_until
from tests.support.kubernetes.images import STAND_IMAGE, STAND_REPOSITORY
from tests.support.kubernetes.stand import KubernetesStand, create_directory

pytestmark = pytest.mark.kubernetes

NAMESPACE, RELEASE = "plain-helm", "my-shop"
CONSOLE_HOST, SHOP_HOST = "console.localhost", "shop.localhost"
PYTHON_SERVICES = {"shop", "payment", "worker", "console", "telemetry"}


@pytest.fixture(scope="module")
def run_helm(cluster, values_file):
    def run_helm(verb, *options, chart=CHART_DIRECTORY):
        options += ("--namespace", NAMESPACE, "--values", values_file, "--wait", "--timeout=10m")
        hosts = f"--set=ingress.host={CONSOLE_HOST},ingress.shopHost={SHOP_HOST}"
        cluster.run_helm(verb, RELEASE, chart, hosts, *options)

    return run_helm


@pytest.fixture(scope="module")
def stand(cluster, run_helm, tmp_path_factory):
    """The API server admits its pods only if they meet the strictest Pod Security Standard."""
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    metadata = {"name": NAMESPACE, "labels": labels}
    cluster.create_objects({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
    try:
        run_helm("install")
        yield KubernetesStand(cluster, create_directory(tmp_path_factory.mktemp("helm"), NAMESPACE))
    finally:
        cluster.run_kubectl("delete", "namespace", NAMESPACE)


def read_admin_token(stand):
    return b64decode(stand.run_kubectl("get", "secret/tokens", "-o=jsonpath={.data.ADMIN_TOKEN}"))


def test_a_buyer_logs_in_and_places_an_order_through_the_ingress(cluster, stand):
    visitor = cluster.get_ingress_client(SHOP_HOST)
    wait_until(lambda: visitor.get("/api/categories").is_success)
    response = visitor.post(
        "/api/login", json={"email": "user0001@shop.lab", "password": "password"}
    )
    buyer = cluster.get_ingress_client(
        SHOP_HOST, response.raise_for_status().json()["token"], Buyer
    )
    assert buyer.place_order().status_code == 201
    assert {visitor.get(path).status_code for path in ("/metrics", "/admin/config")} == {404}


def test_the_console_requires_the_generated_token(cluster, stand):
    visitor = cluster.get_ingress_client(CONSOLE_HOST)
    wait_until(lambda: visitor.get("/healthz").is_success)
    assert visitor.get("/").status_code == 401
    instructor = cluster.get_ingress_client(CONSOLE_HOST, read_admin_token(stand).decode())
    assert instructor.get("/").status_code == 200


@pytest.mark.parametrize("service", read_chart_services())
def test_a_container_has_no_privileges_and_a_read_only_root(stand, service):
    pod_name = stand.get_pods()[service]["metadata"]["name"]
    output = stand.run_kubectl("exec", pod_name, "--", "cat", "/proc/self/status", "/proc/mounts")
    lines = {key: values for key, *values in map(str.split, output.splitlines())}
    assert "0" not in lines["Uid:"] + lines["Gid:"]
    assert (int(lines["CapBnd:"][0], 16), lines["NoNewPrivs:"]) == (0, ["1"])
    assert " / overlay ro," in output
    assert "serviceaccount" not in output


def test_the_isolation_policy_selects_every_pod(stand):
    """No network plugin of the test cluster enforces a NetworkPolicy."""
    [policy] = stand.list_objects("networkpolicies", "--field-selector=metadata.name=isolation")
    labels = policy["spec"]["podSelector"]["matchLabels"].items()
    selected = {
        s for s, pod in stand.get_pods().items() if labels <= pod["metadata"]["labels"].items()
    }
    assert selected == set(read_chart_services())


def test_prometheus_scrapes_every_target_and_evaluates_the_rules(stand):
    def check_targets():
        values = {each["metric"]["job"]: each["value"][1] for each in stand.query_prometheus("up")}
        assert values.keys() >= {"shop", "payment", "worker", "telemetry", "prometheus"}
        assert set(values.values()) == {"1"}, values
        return True

    wait_until(check_targets, 60, pause=1)
    groups = stand.get_client("prometheus").get("/api/v1/rules").json()["data"]["groups"]
    health = {rule["name"]: rule["health"] for group in groups for rule in group["rules"]}
    assert "ShopDown" in health
    assert "err" not in health.values()


def test_the_store_has_the_logs_and_the_trace_of_a_request_through_the_gateway(stand):
    headers = {"X-Request-ID": "on-kubernetes"}
    assert stand.get_client("gateway").get("/api/products/2", headers=headers).status_code == 200

    def has_stored_trace():
        records = stand.read_json("search", "logs", "--service=shop", "--request-id=on-kubernetes")
        assert records
        spans = stand.read_json("trace", records[0]["trace_id"])
        return {span["service"] for span in spans} == {"gateway", "shop"}

    wait_until(has_stored_trace, 90, pause=2)


def test_an_upgrade_keeps_the_orders_the_ledger_the_history_and_the_token(
    cluster, stand, run_helm, tmp_path
):
    assert stand.log_in_buyer(2).place_order().status_code == 201
    stand.run_cli("set", "payment_retries=1")
    data, history = stand.read_stored_data(), stand.read_json("history")
    token, pod_ids = read_admin_token(stand), stand.get_pod_ids()
    assert data["ledger"]["charges"] > 0
    assert "payment_retries" in str(history)

    chart = shutil.copytree(CHART_DIRECTORY, tmp_path / CHART_DIRECTORY.name)
    metadata = yaml.safe_load((chart / "Chart.yaml").read_text())
    (chart / "Chart.yaml").write_text(yaml.safe_dump(metadata | {"version": "99.0.0"}))
    cluster.tag_image(STAND_IMAGE, f"{STAND_REPOSITORY}:next")
    changes = "image.tag=next,variables.DB_POOL_MAX=15,resources.postgres.limits.memory=900Mi"
    run_helm("upgrade", f"--set={changes}", chart=chart)

    wait_until(lambda: stand.list_replaced_services(pod_ids) == {*PYTHON_SERVICES, "postgres"})
    assert stand.shop.get("/admin/config").json()["db_pool_max"] == 15
    assert stand.read_stored_data() == data
    assert stand.read_json("history")[: len(history)] == history
    assert read_admin_token(stand) == token
    assert stand.log_in_buyer(2).place_order().status_code == 201
    assert stand.read_json("audit")["balanced"]


def test_the_cli_does_not_wipe_a_release_that_it_did_not_install(stand):
    pod_ids = stand.get_pod_ids()
    result = stand.run_cli("down", "--wipe", check=False)
    assert result.returncode != 0
    assert f"helm --namespace {NAMESPACE} uninstall {RELEASE}" in result.stderr
    assert stand.get_pod_ids() == pod_ids


def test_a_reinstalled_release_has_the_data_of_the_uninstalled_one(cluster, stand, run_helm):
    assert stand.log_in_buyer(3).place_order().status_code == 201
    data, token = stand.read_stored_data(), read_admin_token(stand).decode()
    cluster.run_helm("uninstall", RELEASE, "--namespace", NAMESPACE)
    wait_until(lambda: not stand.get_pods(), 120, pause=1)
    run_helm("install", f"--set-string=adminToken={token}")
    assert stand.read_stored_data() == data

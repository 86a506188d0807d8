"""The values that `stand up` and `stand restart` give Helm, and what `down --wipe` may delete."""

import pytest

from stand.errors import StandError
from stand.folder import Folder
from stand.runtime.kubernetes import chart, installation
from stand.runtime.kubernetes.helm import Release
from stand.runtime.kubernetes.kubectl import Kubectl

FOREIGN_VALUES = {
    "adminToken": "theirs",
    "image": {"tag": "7"},
    "gateway": {"enabled": False},
    "variables": {"DB_POOL_MAX": 15, "STAND_STUDENT": "Team 1"},
}


class InMemoryCluster:
    """One namespace. It stands in for both `Helm` and `Kubectl`."""

    namespace = "lab"

    def __init__(self):
        self.release, self.namespace_object, self.other_objects = None, None, []
        self.upgrade_count, self.deleted_kinds = 0, []

    def list_releases(self):
        return {self.release.name: "shop-stand-1.0.0"} if self.release else {}

    def read_release(self, _name):
        return self.release

    def apply_release(self, release):
        self.release, self.upgrade_count = release, self.upgrade_count + 1

    def uninstall_release(self, _name):
        self.release = None

    def write_object(self, _verb, resource):
        self.namespace_object = resource

    def get_objects(self, kinds, *_options):
        if kinds == "namespace/lab":
            return [self.namespace_object] if self.namespace_object else []
        return self.other_objects

    def run_command(self, verb, kinds, *_options):
        if verb == "delete":
            self.deleted_kinds += kinds.split(",")
        return ""


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setattr(installation, "Helm", lambda kubectl: kubectl)
    return InMemoryCluster()


@pytest.fixture
def open_installation(cluster, tmp_path):
    def create_installation(path=tmp_path, **variables):
        folder = Folder(path, {"STAND_DATA": str(tmp_path / "data"), **variables})
        return installation.Installation(folder, cluster)

    return create_installation


def test_only_the_charts_variables_are_installed(cluster, open_installation):
    variables = {"DB_POOL_MAX": "9", "ADMIN_TOKEN": "a", "SHOP_PORT": "1", "HOME": "/home"}
    open_installation(**variables, IMAGE_PREFIX="mirror/").install_chart(["gateway"])
    assert cluster.release.values == {
        "adminToken": "a",
        "teamToken": "",
        "imagePrefix": "mirror/",
        "gateway": {"enabled": False},
        "prometheus": {"enabled": True},
        "variables": {"DB_POOL_MAX": "9"},
    }


def test_env_overrides_the_values_file(cluster, open_installation, tmp_path):
    (tmp_path / "values.yaml").write_text("variables: {DB_POOL_MAX: 1, DB_POOL_MIN: 0}")
    (tmp_path / ".env").write_text("STAND_HELM_VALUES=values.yaml\nDB_POOL_MAX=2")
    open_installation().install_chart([])
    assert cluster.release.values["variables"] == {"DB_POOL_MAX": "2", "DB_POOL_MIN": 0}


def test_an_upgrade_unsets_a_removed_variable_and_keeps_the_admin_token(cluster, open_installation):
    open_installation(DB_POOL_MAX="9", ADMIN_TOKEN="a").install_chart([])
    open_installation().install_chart([])
    assert chart.get_variables(cluster.release.values) == {"ADMIN_TOKEN": "a"}


def test_a_foreign_release_keeps_its_values_and_tokens(cluster, open_installation):
    cluster.release = Release("mine", FOREIGN_VALUES, {})
    open_installation(ADMIN_TOKEN="a", TEAM_TOKEN="b", SHARDS="2").install_chart([])
    expected = chart.merge_values(FOREIGN_VALUES, {"teamToken": "", "variables": {"SHARDS": "2"}})
    assert cluster.release == Release("mine", expected, {})


def test_a_restart_applies_only_the_variables_of_its_services(cluster, open_installation):
    open_installation().install_chart([])
    open_installation(SHARDS="2", PAYMENT_DELAY_MS="1").update_variables(["payment"])
    assert cluster.release.values["variables"] == {"PAYMENT_DELAY_MS": "1"}
    open_installation(SHARDS="2", PAYMENT_DELAY_MS="1").update_variables(["payment", "redis"])
    assert cluster.upgrade_count == 2


def test_a_release_of_another_directory_is_not_deleted(cluster, open_installation, tmp_path):
    open_installation(tmp_path / "other").install_chart([])
    with pytest.raises(StandError, match="nothing is deleted"):
        open_installation().delete_stand()
    assert cluster.release
    assert cluster.deleted_kinds == []


@pytest.mark.parametrize(
    ("existed", "other_name", "is_deleted"),
    [(False, "kube-root-ca.crt", True), (False, "notes", False), (True, "kube-root-ca.crt", False)],
)
def test_only_an_own_unused_namespace_is_deleted(
    cluster, open_installation, existed, other_name, is_deleted
):
    cluster.namespace_object = {"metadata": {}} if existed else None
    cluster.other_objects = [{"kind": "ConfigMap", "metadata": {"name": other_name}}]
    open_installation().install_chart([])
    open_installation().delete_stand()
    assert not cluster.release
    assert "pvc" in cluster.deleted_kinds
    assert ("namespace" in cluster.deleted_kinds) is is_deleted


@pytest.mark.parametrize("content", ["- a", "a: [", "variables: text"])
def test_an_invalid_values_file_changes_nothing(cluster, open_installation, tmp_path, content):
    (path := tmp_path / "values.yaml").write_text(content)
    with pytest.raises(StandError, match=r"values\.yaml"):
        open_installation(STAND_HELM_VALUES=str(path)).install_chart([])
    assert (cluster.release, cluster.namespace_object) == (None, None)


@pytest.mark.parametrize(
    ("reference", "repository", "tag"),
    [("shop:1", "shop", "1"), ("shop", "shop", ""), ("host:5000/shop", "host:5000/shop", "")],
)
def test_an_image_reference_is_split_at_its_tag(reference, repository, tag):
    assert chart.parse_image(reference) == {"repository": repository, "tag": tag}


@pytest.mark.parametrize("namespace", ["Lab", "--all", "a b", "a/b", "a" * 64])
def test_an_invalid_namespace_is_rejected(tmp_path, namespace):
    with pytest.raises(StandError, match="STAND_NAMESPACE must be"):
        Kubectl.of(Folder(tmp_path, {"STAND_NAMESPACE": namespace}))

"""A stand in a namespace of the test cluster."""

import json
import subprocess
import sys
from contextlib import contextmanager

from stand.folder import Folder
from tests.support.stand import ROOT, BaseStand, build_environment


class KubernetesStand(BaseStand):
    """The stand must be running, because its clients connect through one of its pods."""

    def __init__(self, cluster, folder):
        super().__init__(folder)
        self.cluster, self.namespace = cluster, folder.namespace

    def run_kubectl(self, *arguments):
        return self.cluster.run_kubectl("--namespace", self.namespace, *arguments)

    def list_objects(self, *arguments):
        return self.cluster.list_objects("--namespace", self.namespace, *arguments)

    def get_pods(self):
        """The pod of each service that has one."""
        pods = self.list_objects("pods")
        return {pod["metadata"]["labels"]["app.kubernetes.io/name"]: pod for pod in pods}

    def get_pod_ids(self):
        return {service: pod["metadata"]["uid"] for service, pod in self.get_pods().items()}

    def list_replaced_services(self, earlier_pod_ids):
        pod_ids = self.get_pod_ids()
        return {service for service in pod_ids if pod_ids[service] != earlier_pod_ids[service]}

    def read_json(self, *arguments):
        return json.loads(self.run_cli(*arguments, "--json").stdout)

    def read_stored_data(self):
        """A summary of the orders in PostgreSQL and of the charges in the ledger."""
        query = "SELECT count(*), max(id), sum(total) FROM orders"
        return {
            "orders": self.run_cli("psql", "-Atc", query).stdout,
            "ledger": self.payment.get("/admin/ledger").raise_for_status().json(),
        }


def create_directory(path, namespace, **variables):
    """A stand directory whose shell selects `namespace`."""
    return Folder(path, build_environment(path) | {"STAND_NAMESPACE": namespace, **variables})


@contextmanager
def run_stand(cluster, path, namespace, values_file):
    """Yield a stand that `stand up` has installed."""
    folder = create_directory(path, namespace, STAND_HELM_VALUES=str(values_file))
    try:
        command = [sys.executable, "-m", "stand", "up"]
        subprocess.run(command, env=folder.environ, cwd=ROOT, check=True)
        yield KubernetesStand(cluster, folder)
    finally:
        cluster.run_kubectl("delete", "namespace", namespace, "--ignore-not-found")

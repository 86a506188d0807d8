"""Start the cluster, and run kubectl and Helm against it."""

import json
import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from stand.runtime.programs import get_program_path
from tests.support.kubernetes import addons, control_plane, kubelet
from tests.support.kubernetes.credentials import create_credentials
from tests.support.kubernetes.node import NODE_NAME, run_node
from tests.support.kubernetes.programs import install_node_packages
from tests.support.stand import Client
from tests.support.waiting import wait_until

START_TIMEOUT_SECONDS = 180
IMAGES_COMMAND = ("ctr", "--namespace=k8s.io", "images")


class Cluster:
    """`kubeconfig` works on the machine. The Ingress controller is at 127.0.0.1:`ingress_port`."""

    def __init__(self, node, kubeconfig, ingress_port):
        self.node, self.kubeconfig, self.ingress_port = node, kubeconfig, ingress_port
        self.variables = {
            "KUBECONFIG": str(kubeconfig),
            "KUBECACHEDIR": str(node.directory / "kubectl-cache"),
        }

    def run_kubectl(self, *arguments, stdin=""):
        return self._run_client("kubectl", arguments, stdin)

    def run_helm(self, *arguments):
        return self._run_client("helm", arguments, "")

    def list_objects(self, *arguments):
        """`cluster.list_objects("pods", "-n", namespace)`"""
        return json.loads(self.run_kubectl("get", *arguments, "-o", "json"))["items"]

    def create_objects(self, *objects):
        manifest = {"apiVersion": "v1", "kind": "List", "items": objects}
        self.run_kubectl("create", "--validate=false", "-f", "-", stdin=json.dumps(manifest))

    def import_images(self, *tags):
        """Copy images from Docker to the node's containerd."""
        importer = self.node.wrap_command(*IMAGES_COMMAND, "import", "-")
        with subprocess.Popen(["docker", "save", *tags], stdout=subprocess.PIPE) as exporter:
            subprocess.run(importer, stdin=exporter.stdout, stdout=subprocess.DEVNULL, check=True)

    def tag_image(self, source, target):
        """Both are names on Docker Hub, without the registry."""
        command = self.node.wrap_command(*IMAGES_COMMAND, "tag", "--force")
        names = [f"docker.io/{source}", f"docker.io/{target}"]
        subprocess.run([*command, *names], stdout=subprocess.DEVNULL, check=True)

    def get_ingress_client(self, host, token="", client_class=Client):
        client = client_class(f"http://127.0.0.1:{self.ingress_port}", token)
        client.headers["Host"] = host
        return client

    def wait_for_kubectl(self, *arguments):
        """Repeat a command until it succeeds. A component that has exited is an error at once."""

        def run_command():
            self.node.check_processes()
            return self.run_kubectl(*arguments)

        wait_until(run_command, START_TIMEOUT_SECONDS, pause=1)

    def _run_client(self, program, arguments, stdin):
        result = subprocess.run(
            [get_program_path(program), *map(str, arguments)],
            env=os.environ | self.variables,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=900,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout


@contextmanager
def run_cluster(api_port, ingress_port):
    """Yield a cluster that has no images yet. The ports are on the machine's 127.0.0.1."""
    assert os.geteuid() == 0, "the test cluster needs root: it creates namespaces and cgroups"
    install_node_packages()
    with (
        # Not tmp_path: it is too long for a Unix socket.
        tempfile.TemporaryDirectory(None, "stand-cluster-", "/var/tmp") as directory,
        run_node(Path(directory)) as node,
    ):
        credentials = create_credentials(node.directory, api_port)
        cluster = Cluster(node, credentials.kubeconfig, ingress_port)
        node.publish_port(api_port)
        node.publish_port(ingress_port)
        kubelet.start_containerd(node)
        control_plane.start_api_server(node, credentials, api_port)
        cluster.wait_for_kubectl("get", "--raw", "/readyz")

        control_plane.start_controllers(node, credentials)
        kubelet.start_kubelet(node, credentials)
        kubelet.start_service_proxy(node, credentials)
        addons.start_dns(node, credentials)
        addons.start_ingress_controller(node, credentials, ingress_port)
        volumes = addons.create_volumes(node)
        cluster.create_objects(addons.INGRESS_CLASS, addons.STORAGE_CLASS, *volumes)
        cluster.wait_for_kubectl("wait", "--for=condition=Ready", "--timeout=5s", "node", NODE_NAME)
        cluster.wait_for_kubectl("get", "serviceaccount", "default")
        yield cluster

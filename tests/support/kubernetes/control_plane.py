"""Start etcd, the API server, the controller manager and the scheduler."""

from tests.support.kubernetes.node import NODE_ADDRESS, SERVICE_NETWORK
from tests.support.kubernetes.programs import get_component_path

# In the node's mount namespace. The default, /usr/libexec, would be created on the machine.
VOLUME_PLUGIN_DIRECTORY = "/var/lib/volume-plugins"


def start_component(node, name, *arguments):
    node.start_process(name, get_component_path(name), *arguments)


def start_api_server(node, credentials, port):
    start_component(node, "etcd", "--data-dir=/var/lib/etcd", "--unsafe-no-fsync")
    start_component(
        node,
        "kube-apiserver",
        "--etcd-servers=http://127.0.0.1:2379",
        f"--advertise-address={NODE_ADDRESS}",
        f"--secure-port={port}",
        f"--service-cluster-ip-range={SERVICE_NETWORK}",
        "--authorization-mode=RBAC",
        f"--client-ca-file={credentials.certificate}",
        f"--tls-cert-file={credentials.certificate}",
        f"--tls-private-key-file={credentials.key}",
        f"--kubelet-client-certificate={credentials.certificate}",
        f"--kubelet-client-key={credentials.key}",
        "--kubelet-preferred-address-types=InternalIP",
        "--service-account-issuer=https://kubernetes.default.svc",
        f"--service-account-key-file={credentials.certificate}",
        f"--service-account-signing-key-file={credentials.key}",
    )


def start_controllers(node, credentials):
    common = (f"--kubeconfig={credentials.kubeconfig}", "--leader-elect=false", "--secure-port=0")
    start_component(node, "kube-scheduler", *common)
    start_component(
        node,
        "kube-controller-manager",
        *common,
        f"--root-ca-file={credentials.certificate}",
        f"--flex-volume-plugin-dir={VOLUME_PLUGIN_DIRECTORY}",
    )

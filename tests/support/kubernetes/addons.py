"""What a managed cluster comes with: DNS, an Ingress controller and a default StorageClass."""

from stand.runtime.programs import get_program_path
from tests.support.kubernetes.control_plane import start_component
from tests.support.kubernetes.node import NODE_NAME

# Names outside the cluster do not exist.
COREFILE = """cluster.local {{
    kubernetes {{
        kubeconfig {kubeconfig} test
    }}
}}
. {{
    template ANY ANY {{
        rcode NXDOMAIN
    }}
}}
"""
VOLUME_COUNT = 200
STORAGE_CLASS = {
    "apiVersion": "storage.k8s.io/v1",
    "kind": "StorageClass",
    "metadata": {
        "name": "local",
        "annotations": {"storageclass.kubernetes.io/is-default-class": "true"},
    },
    "provisioner": "kubernetes.io/no-provisioner",
    "volumeBindingMode": "Immediate",
}
INGRESS_CLASS = {
    "apiVersion": "networking.k8s.io/v1",
    "kind": "IngressClass",
    "metadata": {
        "name": "traefik",
        "annotations": {"ingressclass.kubernetes.io/is-default-class": "true"},
    },
    "spec": {"controller": "traefik.io/ingress-controller"},
}


def start_dns(node, credentials):
    config_file = node.directory / "Corefile"
    config_file.write_text(COREFILE.format(kubeconfig=credentials.kubeconfig))
    start_component(node, "coredns", "-conf", config_file)


def start_ingress_controller(node, credentials, port):
    node.start_process(
        "traefik",
        get_program_path("traefik"),
        f"--entrypoints.web.address=127.0.0.1:{port}",
        "--providers.kubernetesingress",
        "--global.checknewversion=false",
        KUBECONFIG=str(credentials.kubeconfig),
    )


def create_volumes(node):
    """Create empty directories and return their PersistentVolumes. None is bound twice.

    Like a new disk, each belongs to root, so a non-root pod can write to it only with `fsGroup`.
    """
    on_node = {"key": "kubernetes.io/hostname", "operator": "In", "values": [NODE_NAME]}
    volumes = []
    for index in range(VOLUME_COUNT):
        path = node.directory / f"volumes/{index}"
        path.mkdir(0o755, parents=True)
        spec = {
            "storageClassName": STORAGE_CLASS["metadata"]["name"],
            "capacity": {"storage": "100Gi"},
            "accessModes": ["ReadWriteOnce"],
            "local": {"path": str(path)},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [on_node]}]}},
        }
        metadata = {"name": f"local-{index}"}
        volumes.append(
            {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": metadata, "spec": spec}
        )
    return volumes

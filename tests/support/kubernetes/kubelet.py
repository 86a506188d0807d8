"""Start what runs pods: the node's own containerd, kubelet and kube-proxy."""

import json

from tests.support.kubernetes.control_plane import VOLUME_PLUGIN_DIRECTORY, start_component
from tests.support.kubernetes.node import NODE_ADDRESS, POD_NETWORK
from tests.support.kubernetes.programs import CNI_DIRECTORY

PAUSE_IMAGE = "localhost/pause:1"
# containerd keeps its default paths: /run and /var/lib are the node's own.
CONTAINERD_CONFIG = """version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{pause_image}"
disable_apparmor = true
# Lowering an OOM score needs CAP_SYS_RESOURCE, which root in a sandbox may not have.
restrict_oom_score_adj = true
cni = {{ bin_dir = "{plugin_directory}", conf_dir = "{network_directory}" }}
"""
POD_NETWORK_CONFIG = {
    "cniVersion": "1.0.0",
    "name": "pods",
    "plugins": [
        {
            "type": "bridge",
            "bridge": "cni0",
            "isDefaultGateway": True,
            "hairpinMode": True,  # a pod can reach itself through its Service
            "ipam": {"type": "host-local", "subnet": POD_NETWORK, "gateway": NODE_ADDRESS},
        }
    ],
}


def start_containerd(node):
    network_directory = node.directory / "cni"
    network_directory.mkdir()
    (network_directory / "pods.conflist").write_text(json.dumps(POD_NETWORK_CONFIG))
    config_file = node.directory / "containerd.toml"
    config_file.write_text(
        CONTAINERD_CONFIG.format(
            pause_image=PAUSE_IMAGE,
            plugin_directory=CNI_DIRECTORY,
            network_directory=network_directory,
        )
    )
    node.start_process("containerd", "containerd", "--config", config_file)


def start_kubelet(node, credentials):
    config = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "authentication": {"x509": {"clientCAFile": str(credentials.certificate)}},
        "cgroupRoot": node.cgroup,
        "clusterDNS": [NODE_ADDRESS],
        "clusterDomain": "cluster.local",
        "resolvConf": "",
        "volumePluginDir": VOLUME_PLUGIN_DIRECTORY,
        "protectKernelDefaults": True,  # fail instead of writing a global sysctl
        "oomScoreAdj": 0,
        "failSwapOn": False,
        # The disk is the machine's, and a deleted image cannot be pulled again.
        "evictionHard": {"nodefs.available": "100Mi"},
        "imageGCHighThresholdPercent": 100,
        "localStorageCapacityIsolation": False,
    }
    config_file = node.directory / "kubelet.json"
    config_file.write_text(json.dumps(config))
    start_component(
        node,
        "kubelet",
        f"--config={config_file}",
        f"--kubeconfig={credentials.kubeconfig}",
        f"--node-ip={NODE_ADDRESS}",
    )


def start_service_proxy(node, credentials):
    start_component(
        node,
        "kube-proxy",
        f"--kubeconfig={credentials.kubeconfig}",
        f"--cluster-cidr={POD_NETWORK}",
        "--oom-score-adj=0",
        "--conntrack-max-per-core=0",  # the size of the conntrack table is global: keep it
    )

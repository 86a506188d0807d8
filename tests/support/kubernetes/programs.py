"""The programs of the cluster: Kubernetes from conda-forge, the container runtime from Debian."""

import shutil
from pathlib import Path

from stand.runtime.programs import install_environment
from tests.support.debian import install_debian_packages

CNI_DIRECTORY = Path("/usr/lib/cni")
# Program -> its Debian package.
DEBIAN_PACKAGES = {
    "containerd": "containerd",
    "runc": "runc",
    str(CNI_DIRECTORY / "bridge"): "containernetworking-plugins",
    "catatonit": "catatonit",
    "ip": "iproute2",
    "iptables": "iptables",
    "openssl": "openssl",
    "socat": "socat",
}


def install_node_packages():
    missing = [package for name, package in DEBIAN_PACKAGES.items() if not shutil.which(name)]
    if missing:
        install_debian_packages(*missing)


def get_component_path(name):
    package = "kubernetes-server 1.34.*" if name.startswith("kube") else name
    return install_environment(package) / "bin" / name

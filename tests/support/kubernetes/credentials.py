"""One self-signed certificate is the cluster's authority, its servers and its administrator."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.support.kubernetes.node import API_SERVICE_ADDRESS, NODE_ADDRESS


@dataclass(frozen=True)
class Credentials:
    certificate: Path
    key: Path
    kubeconfig: Path


def create_credentials(directory, api_port):
    certificate, key, kubeconfig = (directory / n for n in ("tls.crt", "tls.key", "kubeconfig"))
    addresses = ",".join(f"IP:{ip}" for ip in ("127.0.0.1", NODE_ADDRESS, API_SERVICE_ADDRESS))
    command = ["openssl", "req", "-x509", "-nodes", "-days", "2", "-out", certificate]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-keyout", key]
    command += ["-subj", "/O=system:masters/CN=admin", "-addext", f"subjectAltName={addresses}"]
    subprocess.run(command, check=True, capture_output=True)

    cluster = {"server": f"https://127.0.0.1:{api_port}", "certificate-authority": str(certificate)}
    user = {"client-certificate": str(certificate), "client-key": str(key)}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "admin", "user": user}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
        "current-context": "test",
    }
    kubeconfig.touch(0o600)
    kubeconfig.write_text(yaml.safe_dump(config))
    return Credentials(certificate, key, kubeconfig)

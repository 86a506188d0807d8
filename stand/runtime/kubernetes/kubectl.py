"""Run kubectl in the stand's namespace."""

import json
import re
import subprocess
from base64 import b64decode
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Self

from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _
from stand.runtime import NotRunningError
from stand.runtime.programs import get_program_path

TIMEOUT_SECONDS = 60
NAME_LABEL = "app.kubernetes.io/name"
STAND_LABELS = {"app.kubernetes.io/part-of": "shop-stand"}
STAND_SELECTOR = "app.kubernetes.io/part-of=shop-stand"
DNS_LABEL = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")

Resource = dict[str, Any]  # the JSON of a Kubernetes object


@dataclass(frozen=True)
class Kubectl:
    """Instances that address the same namespace are equal, so they can be keys of a cache."""

    namespace: str  # empty selects the context's namespace
    context: str  # empty selects the kubeconfig's current context
    kubeconfig: str
    environ: Mapping[str, str] = field(compare=False, repr=False)

    @classmethod
    def of(cls, folder: Folder) -> Self:
        if not DNS_LABEL.fullmatch(folder.namespace):
            raise StandError(
                _(
                    "STAND_NAMESPACE must be at most 63 lowercase letters, digits and hyphens, "
                    "got {namespace!r:.80}",
                    namespace=folder.namespace,
                )
            )
        context = folder.get_stand_variable("STAND_KUBE_CONTEXT")
        return cls(folder.namespace, context, folder.environ.get("KUBECONFIG", ""), folder.environ)

    def build_command(self, *arguments: str) -> list[str]:
        options = [f"--namespace={self.namespace}", f"--context={self.context}"]
        return [str(get_program_path("kubectl")), *options, *arguments]

    def run_command(self, *arguments: str, input_data: bytes = b"") -> str:
        try:
            result = subprocess.run(
                self.build_command(*arguments),
                env=self.environ,
                input=input_data,
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
                start_new_session=True,  # Ctrl-C must not abort the action that a drill waits for
            )
        except subprocess.TimeoutExpired:
            message = _("the cluster did not respond in {seconds} s", seconds=TIMEOUT_SECONDS)
            raise StandError(message) from None
        if result.returncode:
            raise make_command_error("kubectl", arguments[0], get_last_line(result.stderr))
        return result.stdout.decode(errors="replace")

    def get_objects(self, *arguments: str) -> list[Resource]:
        """The result of `kubectl get`. An object that does not exist is omitted."""
        output = self.run_command("get", *arguments, "--ignore-not-found", "--output=json")
        document = json.loads(output or '{"items": []}')
        return list(document.get("items", [document]))

    def write_object(self, verb: str, resource: Resource, *options: str) -> None:
        """`verb` is `create` or `apply`. The object may contain secrets, so it goes to stdin."""
        self.run_command(verb, "--filename=-", *options, input_data=json.dumps(resource).encode())

    def apply_object(self, resource: Resource) -> None:
        # Validation by kubectl would first download the API's schema. The server validates too.
        self.write_object("apply", resource, "--server-side", "--validate=false")

    def make_no_stand_error(self) -> NotRunningError:
        return NotRunningError(
            _(
                "the namespace {namespace} has no stand: run `stand up`, or unset STAND_NAMESPACE",
                namespace=self.namespace,
            )
        )


@cache
def read_admin_token(kubectl: Kubectl) -> str:
    if not (secrets := kubectl.get_objects("secret/tokens")):
        raise kubectl.make_no_stand_error()
    return b64decode(secrets[0].get("data", {}).get("ADMIN_TOKEN", "")).decode()


@cache
def read_ingress_urls(kubectl: Kubectl) -> dict[str, str]:
    """The base URL of each service that the chart's Ingress publishes."""
    return {
        path["backend"]["service"]["name"]: f"{scheme}://{rule['host']}"
        for ingress in kubectl.get_objects("ingress", f"--selector={STAND_SELECTOR}")
        for scheme in ["https" if "tls" in ingress["spec"] else "http"]
        for rule in ingress["spec"]["rules"]
        for path in rule["http"]["paths"]
    }


def make_command_error(program: str, subcommand: str, cause: str) -> StandError:
    return StandError(f"{program} {subcommand}: {cause}")


def get_last_line(output: bytes) -> str:
    return output.decode(errors="replace").strip().rpartition("\n")[2]

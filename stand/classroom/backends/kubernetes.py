"""Each team's stand is a Helm release in its own namespace, published by an Ingress."""

from pathlib import Path

import yaml

from stand.classroom.backends.interface import Backend
from stand.classroom.model import Classroom, KubernetesOptions, Team
from stand.classroom.store import ClassStore, replace_private_file
from stand.classroom.team_directory import run_stand_command
from stand.client import StandClient
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _
from stand.runtime.kubernetes.chart import (
    TOKEN_VALUES,
    Values,
    merge_values,
    parse_image,
    read_values_file,
)
from stand.runtime.kubernetes.installation import Installation
from stand.runtime.kubernetes.kubectl import DNS_LABEL, STAND_LABELS, Kubectl, Resource
from stand.runtime.kubernetes.runtime import KubernetesRuntime
from stand.runtime.programs import get_program_path

VALUES_FILE_NAME = "values.yaml"


class KubernetesBackend(Backend):
    concurrency = 4  # each team waits with its own `stand up`, which polls the API server

    def __init__(self, store: ClassStore, classroom: Classroom, options: KubernetesOptions) -> None:
        super().__init__(store, classroom)
        self._options = options
        self._secrets: list[Resource] = []

    def prepare_teams(self, teams: list[Team]) -> None:
        options = self._options
        if not all(map(DNS_LABEL.fullmatch, options.domain.split("."))):
            raise StandError(
                _(
                    "--kubernetes needs --domain, a lowercase DNS name whose subdomains lead to "
                    "the cluster's Ingress controller; got {domain!r:.80}",
                    domain=options.domain,
                )
            )
        values = self._read_common_values()
        get_program_path("helm")  # here, a download can show its progress
        instructor = self.store.stand_directory
        context = options.context or instructor.get_stand_variable("STAND_KUBE_CONTEXT")
        kubectl = Kubectl("", context, instructor.environ.get("KUBECONFIG", ""), instructor.environ)
        # The class stays on its cluster when the kubeconfig's current context changes.
        options.context = context or kubectl.run_command("config", "current-context").strip()
        kubectl.run_command("version")  # fails if the cluster is unreachable
        self._secrets = _read_named_secrets(kubectl, values)
        options.has_tls = bool((values.get("ingress") or {}).get("tlsSecretName"))

    def get_variables(self, team: Team) -> dict[str, str]:
        return {
            "STAND_NAMESPACE": f"shop-{self._get_label(team)}",
            "STAND_KUBE_CONTEXT": self._options.context,
            "STAND_HELM_VALUES": VALUES_FILE_NAME,
        }

    def start_team(self, team: Team) -> None:
        # A hosted stand publishes only its console.
        ingress = {"host": self._get_host(team), "shopHost": ""}
        values = merge_values(self._read_common_values(), {"ingress": ingress})
        directory = self.get_directory(team)
        replace_private_file(directory.path / VALUES_FILE_NAME, yaml.safe_dump(values).encode())
        kubectl = Kubectl.of(directory)
        Installation(directory, kubectl).create_namespace()
        for secret in self._secrets:
            kubectl.apply_object(secret)
        run_stand_command(directory, "up")

    def stop_team(self, team: Team, wipe: bool) -> None:
        directory = self.get_directory(team)
        environ = {**directory.environ, **self.get_variables(team)}  # `.env` may not be written yet
        KubernetesRuntime(Folder(directory.path, environ)).stop_stand(wipe)
        if wipe:
            (directory.path / VALUES_FILE_NAME).unlink(missing_ok=True)

    def get_console_url(self, team: Team) -> str:
        return f"{'https' if self._options.has_tls else 'http'}://{self._get_host(team)}"

    def create_client(self, team: Team) -> StandClient:
        """It uses the tunnel, so it does not depend on the Ingress or on DNS."""
        directory = self.get_directory(team)
        return StandClient(directory.get_url, self.classroom.admin_token, directory)

    def _get_label(self, team: Team) -> str:
        """Unique among the classes on a cluster."""
        return f"{self.classroom.id}-{team.slug}"

    def _get_host(self, team: Team) -> str:
        return f"{self._get_label(team)}.{self._options.domain}"

    def _read_common_values(self) -> Values:
        layers = [read_values_file(Path(path)) for path in self._options.values_files]
        if self._options.image:
            layers.append({"image": parse_image(self._options.image)})
        return {k: v for k, v in merge_values(*layers).items() if k not in TOKEN_VALUES.values()}


def _read_named_secrets(kubectl: Kubectl, values: Values) -> list[Resource]:
    """Copies of the Secrets that `values` names. Each namespace needs its own."""
    ingress, image = values.get("ingress") or {}, values.get("image") or {}
    certificate_name, copies = ingress.get("tlsSecretName"), []
    for name in filter(None, [certificate_name, *(image.get("pullSecrets") or [])]):
        if secrets := kubectl.get_objects(f"secret/{name}"):
            copies.append(secrets[0] | {"metadata": {"name": name, "labels": STAND_LABELS}})
        # An annotation can make a controller such as cert-manager issue the certificate.
        elif not (name == certificate_name and ingress.get("annotations")):
            raise StandError(
                _(
                    "the values name the Secret {name}: create it in the namespace of your kubectl "
                    "context, from which it is copied to each team",
                    name=name,
                )
            )
    return copies

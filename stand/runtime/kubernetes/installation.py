"""Install, upgrade and delete a stand's Helm release.

A label records which stand directory created a release or a namespace. Only that directory
deletes it, changes its tokens, or unsets a variable that its `.env` does not have.
"""

import hashlib
from collections.abc import Collection
from functools import cached_property
from typing import Any

from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _
from stand.runtime.kubernetes import chart
from stand.runtime.kubernetes.helm import Helm, Release
from stand.runtime.kubernetes.kubectl import STAND_SELECTOR, Kubectl, read_admin_token

RELEASE_NAME = "stand"
OWNER_LABEL = "shop-stand/owner"
# Kinds that say nothing about whether a namespace is in use.
GENERATED_KINDS = {"events", "events.events.k8s.io", "endpoints", "pods.metrics.k8s.io"}
DEFAULT_OBJECTS = {("ServiceAccount", "default"), ("ConfigMap", "kube-root-ca.crt")}


class Installation:
    def __init__(self, folder: Folder, kubectl: Kubectl) -> None:
        self._folder, self._kubectl, self._helm = folder, kubectl, Helm(kubectl)
        self._owner_id = hashlib.sha256(bytes(folder.path)).hexdigest()[:16]

    @cached_property
    def release(self) -> Release | None:
        releases = self._helm.list_releases()
        for name, chart_name in releases.items():
            if chart_name.startswith(f"{chart.CHART_DIRECTORY.name}-"):
                return self._helm.read_release(name)
        if RELEASE_NAME in releases:
            raise StandError(
                _(
                    "the namespace {namespace} has a release {name} of another chart",
                    namespace=self._kubectl.namespace,
                    name=RELEASE_NAME,
                )
            )
        return None

    def get_applied_variables(self) -> dict[str, Any]:
        return chart.get_variables(self.release.values if self.release else {})

    def get_configured_variables(self) -> dict[str, Any]:
        """The values file, then `.env` and the shell: the last wins."""
        configured = chart.get_variables(self._read_values_file()) | self._folder.variables
        applied = self.get_applied_variables()
        if self.release and not self._is_owned(self.release.labels):
            return applied | {k: v for k, v in configured.items() if k not in chart.TOKEN_VALUES}
        # The chart keeps the installed ADMIN_TOKEN if there is no other.
        return {name: applied[name] for name in applied.keys() & {"ADMIN_TOKEN"}} | configured

    def create_namespace(self) -> None:
        """Does nothing if it exists."""
        if not self._kubectl.get_objects(f"namespace/{self._kubectl.namespace}"):
            metadata = {"name": self._kubectl.namespace, "labels": {OWNER_LABEL: self._owner_id}}
            namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}
            self._kubectl.write_object("create", namespace)

    def install_chart(self, without: Collection[str]) -> None:
        """Values of the installed release are kept, unless the stand's directory sets them."""
        release = self.release or Release(RELEASE_NAME, {}, {OWNER_LABEL: self._owner_id})
        layers = [release.values]
        if self._is_owned(release.labels):
            layers.append({name: {"enabled": True} for name in chart.OPTIONAL_SERVICES})
        if image_prefix := self._folder.variables.get("IMAGE_PREFIX"):
            layers.append({"imagePrefix": image_prefix})
        layers += [self._read_values_file(), *({name: {"enabled": False}} for name in without)]
        values = self._configure_variables(chart.merge_values(*layers), chart.read_chart_services())
        if not self.release:
            self.create_namespace()
        self._apply_release(release._replace(values=values))

    def update_variables(self, services: Collection[str]) -> None:
        """Upgrade the release if a variable that one of `services` reads has changed."""
        if not self.release:
            raise self._kubectl.make_no_stand_error()
        values = self._configure_variables(self.release.values, services)
        if chart.get_variables(values) != self.get_applied_variables():
            self._apply_release(self.release._replace(values=values))

    def require_ownership(self) -> None:
        if self.release and not self._is_owned(self.release.labels):
            raise StandError(
                _(
                    "the release {name} was not installed from {path}, so nothing is deleted. To "
                    "delete it with its data: `helm --namespace {namespace} uninstall {name}`, "
                    "then `kubectl --namespace {namespace} delete pvc --selector {selector}`",
                    name=self.release.name,
                    path=self._folder.path,
                    namespace=self._kubectl.namespace,
                    selector=STAND_SELECTOR,
                )
            )

    def delete_stand(self) -> None:
        """The data goes first: without the release's label, a second attempt could not finish."""
        self.require_ownership()
        if self.release:
            selector = f"--selector={STAND_SELECTOR}"
            self._kubectl.run_command("delete", "deployments,statefulsets,pvc,secrets", selector)
            self._helm.uninstall_release(self.release.name)
            self.release = None
        if self._owns_namespace() and not self._has_other_objects():
            self._kubectl.run_command("delete", "namespace", self._kubectl.namespace)

    def _configure_variables(self, values: chart.Values, services: Collection[str]) -> chart.Values:
        names = chart.list_chart_variables(services)
        return chart.replace_variables(values, names, self.get_configured_variables())

    def _apply_release(self, release: Release) -> None:
        # Helm keeps the labels of the last revision, and rejects its own among new ones.
        labels = {OWNER_LABEL: self._owner_id} if self._is_owned(release.labels) else {}
        self._helm.apply_release(release._replace(labels=labels))
        self.release = release
        read_admin_token.cache_clear()

    def _read_values_file(self) -> chart.Values:
        path = self._folder.resolve_path_variable("STAND_HELM_VALUES")
        return chart.read_values_file(path) if path else {}

    def _is_owned(self, labels: dict[str, str]) -> bool:
        return labels.get(OWNER_LABEL) == self._owner_id

    def _owns_namespace(self) -> bool:
        namespaces = self._kubectl.get_objects(f"namespace/{self._kubectl.namespace}")
        return any(self._is_owned(each["metadata"].get("labels", {})) for each in namespaces)

    def _has_other_objects(self) -> bool:
        """Whether the user has put anything into the namespace."""
        listing = ("api-resources", "--namespaced", "--verbs=list", "--output=name")
        kinds = {*self._kubectl.run_command(*listing).split()} - GENERATED_KINDS
        selector = f"--selector={STAND_SELECTOR.replace('=', '!=')}"
        return any(
            (each["kind"], each["metadata"]["name"]) not in DEFAULT_OBJECTS
            and "ownerReferences" not in each["metadata"]
            for each in self._kubectl.get_objects(",".join(sorted(kinds)), selector)
        )

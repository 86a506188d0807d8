"""Start, stop and break the stand's services: locally, under Compose or on Kubernetes."""

from typing import TYPE_CHECKING

from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _

if TYPE_CHECKING:
    from stand.runtime.interface import Runtime


class NotRunningError(StandError):
    """No back end runs the stand."""


def find_runtime(folder: Folder) -> "Runtime":
    """The back end that runs the stand in `folder`."""
    if folder.namespace:
        from stand.runtime.kubernetes.runtime import KubernetesRuntime

        return KubernetesRuntime(folder)
    from stand.runtime.compose import ComposeRuntime
    from stand.runtime.local import LocalRuntime

    for runtime_class in (LocalRuntime, ComposeRuntime):
        runtime = runtime_class(folder)
        if runtime.is_running():
            return runtime
    raise NotRunningError(
        _("no stand is running: start one with `stand up` or `docker compose up -d`")
    )

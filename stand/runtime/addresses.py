"""The address that `stand status` prints for a service: one that responds with a page."""

from stand.folder import PORTS, Folder
from stand.i18n import _
from stand.runtime.interface import Runtime, State
from stand.runtime.programs import is_from_release

# Services that respond to `/` with an error.
LANDING_PATHS = {
    "shop": "/docs",
    "payment": "/docs",
    "worker": "/metrics",
    "telemetry": "/metrics",
    "gateway": "/api/products/1",
    "loki": "/ready",
    "tempo": "/ready",
}


def describe_addresses(runtime: Runtime, states: dict[str, State]) -> dict[str, str]:
    """The address of each running service that can be reached from this machine."""
    folder, is_local = runtime.folder, runtime.kind == "local"
    running = [name for name, state in states.items() if state == "running"]
    if folder.namespace:
        return _describe_ingress(folder, running)
    addresses = {}
    for name in running:
        if name in PORTS and not PORTS[name].is_local_only:
            addresses[name] = folder.get_url(name) + LANDING_PATHS.get(name, "")
        elif name in PORTS and is_local:
            addresses[name] = folder.get_address(name)
    # conda-forge builds Prometheus without its web UI: `/` responds with 500.
    if "prometheus" in addresses and is_local and not is_from_release("prometheus"):
        addresses["prometheus"] += "/api/v1/targets  " + _("API only")
        if "console" in addresses:
            addresses["prometheus"] += _("; graphs: {console}/graph", console=addresses["console"])
    return addresses


def _describe_ingress(folder: Folder, running: list[str]) -> dict[str, str]:
    from stand.runtime.kubernetes.kubectl import Kubectl, read_ingress_urls

    paths = {"shop": LANDING_PATHS["gateway"]}  # the Ingress publishes only the shop's /api
    urls = read_ingress_urls(Kubectl.of(folder))
    return {name: urls[name] + paths.get(name, "") for name in running if name in urls}

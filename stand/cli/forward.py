"""`stand forward`."""

import signal

import typer

from stand.errors import StandError
from stand.folder import Folder, get_port_variable
from stand.i18n import _

app = typer.Typer()


@app.command("forward", rich_help_panel="Run the stand")
def forward_ports() -> None:
    """Serve a Kubernetes stand on this machine's usual ports, until Ctrl-C."""
    from stand.external_messages import format_os_error
    from stand.runtime import find_runtime
    from stand.runtime.addresses import LANDING_PATHS
    from stand.runtime.kubernetes.tunnel import get_tunnel, list_service_addresses

    folder = Folder.find()
    if not folder.namespace:
        raise StandError(_("`stand forward` is for a stand on Kubernetes: set STAND_NAMESPACE"))
    services, urls = find_runtime(folder).get_states(), {}
    for name in list_service_addresses():
        if name in services:
            try:
                urls[name] = get_tunnel(folder).get_url(name, folder.get_port(name))
            except OSError as error:
                raise StandError(
                    _(
                        "{service} cannot listen on port {port} ({reason}): free it, or set "
                        "{variable} in {env_file}",
                        service=name,
                        port=folder.get_port(name),
                        reason=format_os_error(error),
                        variable=get_port_variable(name),
                        env_file=folder.env_file,
                    )
                ) from None
    for name, url in urls.items():
        print(f"  {name:<18}{url}{LANDING_PATHS.get(name, '')}")
    print(_("Forwarding until Ctrl-C."), flush=True)
    while True:
        signal.pause()

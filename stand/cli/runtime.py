"""The commands that run the stand and break its services."""

import os
import signal
import sys
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from stand.cli.spinner import show_spinner
from stand.data_directory import DataDirectory, list_other_names
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import N_, _
from stand.runtime import NotRunningError, find_runtime

if TYPE_CHECKING:
    from stand.runtime.interface import Command, Runtime, State

app = typer.Typer()
RUN_PANEL, BREAK_PANEL = "Run the stand", "Break a service"
PASS_THROUGH = {"allow_extra_args": True, "ignore_unknown_options": True}
ServiceName = Annotated[str, typer.Argument(help="A name from `stand status`.")]
STATE_NAMES = {
    "running": N_("running"),
    "stopped": N_("stopped"),
    "paused": N_("paused"),
    "starting": N_("starting"),
    "orphaned": N_("orphaned"),
}


@app.command("up", rich_help_panel=RUN_PANEL)
def start_stand(
    without: Annotated[
        list[str] | None, typer.Option(help="Do not start this service. May be repeated.")
    ] = None,
    gateway: Annotated[bool, typer.Option("--gateway", help="Also start Traefik.")] = False,
) -> None:
    """Start the stand without Docker, and wait until it is ready.

    With STAND_NAMESPACE, install or upgrade its Helm chart in that Kubernetes namespace.
    """
    excluded = [name.strip() for names in without or [] for name in names.split(",")]
    if Folder.find().namespace:
        _start_kubernetes_stand(excluded)
    else:
        _start_local_stand(excluded, gateway)
    print(_("`stand course` shows what to do next."))


def _start_kubernetes_stand(excluded: list[str]) -> None:
    from stand.runtime.kubernetes.runtime import KubernetesRuntime

    runtime = KubernetesRuntime(Folder.find())
    print(
        _("Installing the chart in the namespace {namespace}", namespace=runtime.folder.namespace)
    )
    with _show_wait(runtime):
        runtime.start_stand(excluded)
    print(_("The stand is ready."))
    _print_services(runtime, runtime.get_states())


def _start_local_stand(excluded: list[str], gateway: bool) -> None:
    from stand.runtime.local import LocalRuntime
    from stand.runtime.services import list_missing_programs

    runtime = _find_runtime_or_local()
    if not isinstance(runtime, LocalRuntime):
        raise StandError(_("Compose already runs this stand: use it, or run `stand down` first"))
    if "orphaned" in runtime.get_states().values():
        print(_("supervisord is not running. Restarting the services that it left behind."))
    if sys.stderr.isatty():  # not a spinner, which would overwrite the first downloads' progress
        print(_("Waiting for the services"), file=sys.stderr)
    failures = runtime.start_stand(excluded, gateway)
    print(_("The stand is ready."))
    _print_services(runtime, runtime.get_states())
    for name, reason in failures.items():
        print(_("Skipped {name}: {reason}", name=name, reason=reason))
    accounted_for = [*excluded, *failures, *runtime.list_members()]
    missing = [name for name in list_missing_programs(runtime.folder) if name not in accounted_for]
    if missing:
        print(_("Not found on PATH, so not started: {missing}.", missing=", ".join(missing)))
    print(_("Settings: {env_file}", env_file=runtime.folder.env_file))
    print(_("Try: curl {url}/api/products/1", url=runtime.folder.get_url("shop")))


@app.command("down", rich_help_panel=RUN_PANEL)
def stop_stand(
    wipe: Annotated[bool, typer.Option("--wipe", help="Also delete the stand's data.")] = False,
) -> None:
    """Stop the stand and keep its data."""
    runtime = _find_runtime_or_local()
    was_running = runtime.is_running()
    path = runtime.folder.data_directory
    had_local_data = DataDirectory(path).is_initialized()
    with _show_wait(runtime):
        runtime.stop_stand(wipe)
    print(_("The stand is stopped.") if was_running else _("No stand was running."))
    outcome = _("deleted") if wipe else _("kept")
    if runtime.kind != "local":
        print(_("The {kind} stand's data is {outcome}.", kind=runtime.kind, outcome=outcome))
    elif had_local_data:
        print(_("The local stand's data is {outcome}: {path}", outcome=outcome, path=path))
        if wipe and path.is_dir() and (names := list_other_names(path)):
            print(
                _("Files that the stand did not create are kept: {names}", names=", ".join(names))
            )
    elif wipe:
        print(_("Nothing to delete: {path} has no data of a local stand.", path=path))
    if wipe and not was_running and runtime.kind == "local":
        print(_("For a stopped Compose stand, run: docker compose --profile '*' down --volumes"))


@app.command("status", rich_help_panel=RUN_PANEL)
def show_status() -> None:
    """List the services, with their states and addresses."""
    runtime = _find_runtime()
    states = runtime.get_states()
    if runtime.kind == "local":
        print(_("A local stand in {path}", path=runtime.folder.path))
    elif namespace := runtime.folder.namespace:
        print(_("A Kubernetes stand in the namespace {namespace}", namespace=namespace))
    else:
        print(_("A {kind} stand in {path}", kind=runtime.kind, path=runtime.folder.path))
    _print_services(runtime, states)


@app.command("restart", rich_help_panel=RUN_PANEL)
def restart_service(service: ServiceName) -> None:
    """Recreate a service from .env and the shell's variables, and reset its live knobs.

    If a shared setting such as ADMIN_TOKEN has changed, every service that uses it is recreated.
    """
    with _show_wait(runtime := _find_runtime()):
        others = runtime.recreate_service(service)
    print(_("{service} is ready.", service=service))
    if others:
        print(
            _(
                "Also recreated, because a shared setting changed: {others}.",
                others=", ".join(others),
            )
        )


@app.command("logs", rich_help_panel=RUN_PANEL)
def show_logs(
    services: Annotated[list[str] | None, typer.Argument(help="Default: all services.")] = None,
    lines: Annotated[
        int, typer.Option("--tail", "-n", min=0, help="Lines for each service; 0 prints all.")
    ] = 100,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Wait for new lines.")] = False,
) -> None:
    """Print the services' logs."""
    _exec_command(_find_runtime_or_local().get_logs_command(services or [], lines, follow))


@app.command(
    "psql", rich_help_panel=RUN_PANEL, context_settings=PASS_THROUGH, add_help_option=False
)
def run_psql(context: typer.Context) -> None:
    """Run psql on the shop's database."""
    _exec_command(_find_runtime().get_client_command("postgres"), *context.args)


@app.command(
    "redis-cli", rich_help_panel=RUN_PANEL, context_settings=PASS_THROUGH, add_help_option=False
)
def run_redis_cli(context: typer.Context) -> None:
    """Run redis-cli on the shop's Redis."""
    _exec_command(_find_runtime().get_client_command("redis"), *context.args)


@app.command("kill", rich_help_panel=BREAK_PANEL)
def kill_service(service: ServiceName) -> None:
    """Kill a service with SIGKILL. It is not restarted."""
    with _show_wait(runtime := _find_runtime()):
        runtime.kill_service(service)
    print(_("{service} is killed. To start it again: stand start {service}", service=service))


@app.command("start", rich_help_panel=BREAK_PANEL)
def start_service(service: ServiceName) -> None:
    """Start a service that was killed or was not started."""
    from stand.engine import host

    with _show_wait(runtime := _find_runtime()):
        host.start_service(runtime, service)
    print(_("{service} is ready.", service=service))


@app.command("pause", rich_help_panel=BREAK_PANEL)
def pause_service(service: ServiceName) -> None:
    """Suspend a service: its connections stay open, and it sends no responses."""
    _find_runtime().pause_service(service)
    print(_("{service} is paused. To resume it: stand resume {service}", service=service))


@app.command("resume", rich_help_panel=BREAK_PANEL)
def resume_service(service: ServiceName) -> None:
    """Resume a paused service."""
    _find_runtime().resume_service(service)
    print(_("{service} is running.", service=service))


@app.command("bounce", rich_help_panel=BREAK_PANEL)
def bounce_service(service: ServiceName) -> None:
    """Stop a service gracefully and start it again, with the same variables and live knobs."""
    with _show_wait(runtime := _find_runtime()):
        runtime.bounce_service(service)
    print(_("{service} is ready.", service=service))


def _find_runtime() -> "Runtime":
    return find_runtime(Folder.find())


def _find_runtime_or_local() -> "Runtime":
    """Falls back to the local back end, whose logs and data remain after it stops."""
    from stand.runtime.local import LocalRuntime

    try:
        return _find_runtime()
    except NotRunningError:
        return LocalRuntime(Folder.find())


def _show_wait(runtime: "Runtime") -> AbstractContextManager[object]:
    is_cluster = runtime.kind == "Kubernetes"
    return show_spinner(_("Waiting for the pods") if is_cluster else _("Waiting for the services"))


def _exec_command(command: "Command", *extra_arguments: str) -> NoReturn:
    arguments = [*command.arguments, *extra_arguments]
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that
    os.execvpe(arguments[0], arguments, os.environ | command.environment)


def _print_services(runtime: "Runtime", states: "dict[str, State]") -> None:
    from stand.runtime.addresses import describe_addresses

    addresses = describe_addresses(runtime, states)
    for name, state in states.items():
        print(
            f"  {name:<18}{_(STATE_NAMES.get(state, state)):<9} {addresses.get(name, '')}".rstrip()
        )
    if runtime.folder.namespace:
        print(_("`stand forward` serves the stand on this machine's ports."))
    if "orphaned" in states.values():
        print(
            _("supervisord is not running: `stand up` restarts the stand, `stand down` stops it.")
        )

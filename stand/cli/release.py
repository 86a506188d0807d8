"""`stand release`: list the shop's releases, deploy one, and roll it back."""

import json
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from stand.cli.interruptible import run_interruptibly
from stand.cli.options import JsonOption
from stand.errors import StandError
from stand.folder import Folder
from stand.i18n import _
from stand.release import DEFAULT_GATE_SECONDS

if TYPE_CHECKING:
    from stand.client import StandClient
    from stand.release.gate import Progress, Verdict
    from stand.release.models import ReleaseState

Result = TypeVar("Result")

app = typer.Typer(help="Deploy a release of the shop, or roll it back.", no_args_is_help=True)


@app.command("list")
def list_releases(as_json: JsonOption = False) -> None:
    """List the releases, oldest first."""
    from stand.release import catalog, rollout

    releases, state = _call_shop(catalog.list_releases), _call_shop(rollout.get_state)
    roles = {state.stable: "stable"} | ({state.canary.version: "canary"} if state.canary else {})
    if as_json:
        return _print_json(
            [
                release.model_dump()
                | {"notes": release.localized_notes, "role": roles.get(release.version)}
                for release in releases
            ]
        )
    rows = [(_("Version"), "", _("Based on"), _("Notes"))] + [
        (r.version, roles.get(r.version, ""), r.based_on or "", r.localized_notes) for r in releases
    ]
    for version, role, based_on, notes in rows:
        print(f"{version:8} {role:7} {based_on:10} {notes}")


@app.command("diff")
def show_diff(
    version: Annotated[
        str | None, typer.Argument(help="By default the canary, or else the stable release.")
    ] = None,
    other_version: Annotated[
        str | None, typer.Argument(help="Show the changes from VERSION to this release.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show what a release changes in the one that it is based on."""
    from stand.release import catalog, rollout

    if version is None:
        state = _call_shop(rollout.get_state)
        version = state.canary.version if state.canary else state.stable
    base, shown = (version, other_version) if other_version else (None, version)
    diff = _call_shop(lambda client: catalog.get_diff(client, shown, base))
    if as_json:
        return _print_json({"version": shown, "diff": diff})
    colors = {"+": "green", "-": "red", "@": "cyan"}
    for line in diff.splitlines() or [_("No changes.")]:
        typer.secho(line, fg=colors.get(line[:1]))


@app.command("status")
def show_status(as_json: JsonOption = False) -> None:
    """Show the stable release, the canary, and where a rollback leads."""
    from stand.release import rollout

    state, target = _call_shop(rollout.get_progress)
    if as_json:
        return _print_json(state.model_dump() | {"target": target and target.model_dump()})
    _print_state(state, as_json=False)
    if state.previous:
        print(_("Before it, newest first: {versions}", versions=", ".join(state.previous[::-1])))
    if target:
        print(_("A rollout is in progress: {state}", state=target.describe_versions()))


@app.command("deploy")
def deploy_release(
    version: Annotated[str, typer.Argument(help="A version from `stand release list`.")],
    canary_percent: Annotated[
        int | None,
        typer.Option(
            "--canary",
            min=1,
            max=99,
            metavar="PERCENT",
            help="Give the release only this share of the gateway's requests.",
        ),
    ] = None,
    is_automatic: Annotated[
        bool,
        typer.Option(
            "--auto", help="Compare the canary with the baseline, then promote it or roll it back."
        ),
    ] = False,
    seconds: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=3600,
            show_default=str(DEFAULT_GATE_SECONDS),
            help="How long --auto observes the canary.",
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Deploy a release without losing a request. Exits with 1 if --auto rolls it back."""
    from stand.release import catalog, rollout

    if is_automatic and not canary_percent:
        raise StandError(_("--auto needs --canary PERCENT"))
    if seconds and not is_automatic:
        raise StandError(_("--seconds needs --auto"))
    if canary_percent:
        _call_shop(lambda client: catalog.get_diff(client, version))  # rejects an unknown version
        _ensure_gateway()
    if not (canary_percent and is_automatic):
        with _show_progress(_("Deploying {version}", version=version)):
            state = _call_shop(
                lambda client: rollout.deploy_release(
                    client, version, canary_percent=canary_percent
                )
            )
        return _print_state(state, as_json)
    verdict = _run_gate(version, canary_percent, seconds or DEFAULT_GATE_SECONDS)
    if as_json:
        _print_json(
            verdict.state.model_dump() | {"promoted": verdict.promoted, "reason": verdict.reason}
        )
    else:
        print(verdict.describe_verdict())
    raise typer.Exit(0 if verdict.promoted else 1)


@app.command("promote")
def promote_canary(as_json: JsonOption = False) -> None:
    """Make the canary the stable release."""
    from stand.release import rollout

    with _show_progress(_("Promoting the canary")):
        state = _call_shop(rollout.promote_canary)
    _print_state(state, as_json)


@app.command("rollback")
def roll_back(as_json: JsonOption = False) -> None:
    """Remove the canary. Without one, return to the previous stable release."""
    from stand.release import rollout

    with _show_progress(_("Rolling back")):
        state = _call_shop(rollout.roll_back)
    _print_state(state, as_json)


def _run_gate(version: str, canary_percent: int, seconds: int) -> "Verdict":
    from stand.release.gate import deploy_with_gate
    from stand.telemetry.client import TelemetryClient

    def report_progress(progress: "Progress") -> None:
        update_progress(progress.describe_comparison(seconds))

    async def deploy_canary(client: "StandClient") -> "Verdict":
        async with TelemetryClient(Folder.find()) as telemetry:
            return await deploy_with_gate(
                client,
                telemetry.prometheus,
                version,
                canary_percent=canary_percent,
                seconds=seconds,
                on_progress=report_progress,
            )

    with _show_progress(_("Deploying {version}", version=version)) as update_progress:
        return _call_shop(deploy_canary)


def _ensure_gateway() -> None:
    from stand import gateway
    from stand.engine.host import find_host

    if not _call_shop(gateway.wait_for_config_sync) and (host := find_host(Folder.find())):
        with _show_progress(_("Starting the gateway")):
            host.start_services("gateway")
    typer.echo(
        _(
            "The canary gets only requests to the gateway, {url}: use `stand load --gateway`.",
            url=Folder.find().get_link_url("gateway"),
        ),
        err=True,
    )


@contextmanager
def _show_progress(text: str) -> Iterator[Callable[[str], None]]:
    """Yield a function that replaces `text`. Without a terminal, `text` is printed once."""
    from rich.console import Console
    from rich.text import Text

    console = Console(stderr=True)
    if not console.is_terminal:
        typer.echo(f"{text}...", err=True)
    with console.status(Text(text)) as status:
        yield lambda new_text: status.update(Text(new_text))


def _call_shop(call: Callable[["StandClient"], Coroutine[Any, Any, Result]]) -> Result:
    from stand.client import StandClient

    return run_interruptibly(call(StandClient.of(Folder.find())))


def _print_state(state: "ReleaseState", as_json: bool) -> None:
    if as_json:
        return _print_json(state.model_dump())
    print(_("The shop runs {state}.", state=state.describe_versions()))


def _print_json(document: object) -> None:
    print(json.dumps(document, indent=2, ensure_ascii=False))

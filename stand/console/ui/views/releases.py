"""/releases and /releases/{version}: what runs, each release with its diff, and the rollout."""

from collections.abc import Callable
from functools import partial

from nicegui import ui

from stand.console.controller import GATEWAY_TRAFFIC, ConsoleController
from stand.console.ui.views.base import Loader
from stand.console.ui.widgets import (
    FIELD_PROPS,
    Action,
    DynamicSection,
    TemplateSection,
    add_box,
    add_button,
    add_notice,
    add_text,
    run_action,
)
from stand.errors import StandError
from stand.i18n import _
from stand.release import DEFAULT_GATE_SECONDS, catalog, rollout
from stand.release.models import Release, ReleaseState

REFRESH_SECONDS = 2
DEFAULT_CANARY_PERCENT = 10


class ReleasesView:
    def __init__(self, controller: ConsoleController, version: str) -> None:
        """Without `version`, it shows the canary, or else the stable release."""
        self._controller, self._rollouts, self._version = controller, controller.rollouts, version
        self._releases: list[Release] = []
        self._loader = loader = Loader(self._load_state, "releases")
        with loader.results:
            self._status = DynamicSection("card padded stack release-status")
            self._list = TemplateSection("card release-list")
            with add_box("card release"):
                with add_box("padded stack"):
                    self._heading = TemplateSection()
                    self._add_deploy_controls()
                self._diff = TemplateSection("diff")
        loader.start_loading(REFRESH_SECONDS)

    def _add_deploy_controls(self) -> None:
        def deploy_release(is_canary: bool) -> Action:
            canary_percent = (percent.value or 0) if is_canary else None
            return self._rollouts.start_deploy(self._version, canary_percent, bool(gate.value))

        with add_box("summary-line"):
            self._add_action(_("Deploy to all"), partial(deploy_release, False), "rocket_launch")
            self._add_action(_("Deploy as canary"), partial(deploy_release, True), "alt_route")
            percent = ui.number(value=DEFAULT_CANARY_PERCENT, suffix="%").props(FIELD_PROPS)
            percent.classes("short-number").props["aria-label"] = _("Share of the canary")
            gate = ui.checkbox(_("Promote or roll back automatically")).props("dense")

    def _add_action(self, label: str, start: Callable[[], Action], icon: str) -> ui.button:
        async def run_and_reload() -> None:
            await run_action(self._controller, start())
            self._loader.load_again()

        return add_button(label, run_and_reload, icon)

    async def _load_state(self) -> None:
        client, rollouts = self._controller.client, self._rollouts
        # Read before the state, so that a rollout that has ended is never shown with an old one.
        job = (rollouts.job.is_running, rollouts.job.error, rollouts.progress, rollouts.verdict)
        state, target = await rollout.get_progress(client)
        if not self._releases:
            await self._load_releases(state)
        self._list.render_template(
            "release_list.html", releases=self._releases, state=state, selected=self._version
        )
        self._status.render_if_changed(
            (state, target, job, self._needs_traffic(state)),
            partial(self._render_status, state, is_busy=job[0] or bool(target)),
        )

    async def _load_releases(self, state: ReleaseState) -> None:
        client = self._controller.client
        releases = await catalog.list_releases(client)
        self._version = self._version or (state.canary.version if state.canary else state.stable)
        release = next((each for each in releases if each.version == self._version), None)
        if release is None:
            raise StandError(_("there is no release {version!r:.40}", version=self._version))
        diff = await catalog.get_diff(client, release.version)
        self._heading.render_template("release_heading.html", release=release)
        self._diff.render_template("diff.html", lines=diff.splitlines())
        self._releases = releases

    def _needs_traffic(self, state: ReleaseState) -> bool:
        controller = self._controller
        has_traffic = controller.load_job.is_running and controller.traffic[0] == GATEWAY_TRAFFIC
        return bool(state.canary) and not has_traffic and not controller.active_experiment

    def _render_status(self, state: ReleaseState, *, is_busy: bool) -> None:
        controller, rollouts = self._controller, self._rollouts
        with add_box("summary-line"):
            add_text(_("The shop runs {state}.", state=state.describe_versions()), "page-title")
            ui.spinner().visible = is_busy
            add_text(self._describe_rollout() if is_busy else "", "muted grow")
            promote = self._add_action(_("Promote"), rollouts.start_promotion, "done_all")
            promote.enabled = bool(state.canary) and not is_busy
            roll_back = self._add_action(_describe_rollback(state), rollouts.start_rollback, "undo")
            is_observing = rollouts.progress is not None
            roll_back.enabled = is_observing or (
                bool(state.canary or state.previous) and not is_busy
            )
        if self._needs_traffic(state):
            with add_box("summary-line"):
                add_text(_("The canary gets only requests that go through the gateway."))
                start_load = partial(controller.start_load, GATEWAY_TRAFFIC, controller.traffic[1])
                self._add_action(_("Send traffic through it"), start_load, "play_arrow")
        if verdict := rollouts.verdict:
            add_notice(verdict.describe_verdict(), "ok" if verdict.promoted else "warning")
        if rollouts.job.error:
            add_notice(rollouts.job.error, "error")

    def _describe_rollout(self) -> str:
        if not (progress := self._rollouts.progress):
            return _("A rollout is in progress.")
        return progress.describe_comparison(DEFAULT_GATE_SECONDS)


def _describe_rollback(state: ReleaseState) -> str:
    if state.canary:
        return _("Roll back the canary")
    if state.previous:
        return _("Roll back to {version}", version=state.previous[-1])
    return _("Roll back")

"""/profile: record a profile of the running shop, and show its flame graph."""

from nicegui import ui

from stand.console.controller import ConsoleController
from stand.console.ui.widgets import FIELD_PROPS, TemplateSection, add_box, add_button, add_text
from stand.errors import StandError
from stand.i18n import _
from stand.profile import DEFAULT_SECONDS
from stand.profile.export import render_flame_graph
from stand.profile.model import Profile


class ProfileView:
    def __init__(self, controller: ConsoleController) -> None:
        self._client = controller.client
        self._profile: Profile | None = None
        with add_box("card padded summary-line"):
            self._record = add_button(_("Record"), self._record_profile, "timer", primary=True)
            self._seconds = ui.number(value=DEFAULT_SECONDS, suffix=_("s")).props(FIELD_PROPS)
            self._seconds.classes("short-number").props["aria-label"] = _("Duration")
            self._all_frames = ui.checkbox(_("All library frames"), on_change=self._show_profile)
            self._all_frames.props("dense").classes("grow")
            self._download = add_button(_("Download"), self._download_profile, "download")
            self._download.enabled = False
        with add_box("card padded"):
            self._hint = add_text(
                _("Record a profile while the shop has traffic, to see what its event loop runs."),
                "empty",
            )
            self._graph = TemplateSection()

    async def _record_profile(self) -> None:
        self._record.props("loading")
        try:
            self._profile = await Profile.record(self._client, self._seconds.value or 0)
        except StandError as error:
            self._profile = None
            self._graph.render_error(error)
        if not self._graph.is_deleted:
            self._record.props(remove="loading")
            self._hint.visible, self._download.enabled = False, self._profile is not None
            self._show_profile()

    def _show_profile(self) -> None:
        if self._profile:
            self._graph.content = self._render_html(self._profile, is_page=False)

    def _download_profile(self) -> None:
        if self._profile:
            ui.download.content(self._render_html(self._profile, is_page=True), "shop-profile.html")

    def _render_html(self, profile: Profile, *, is_page: bool) -> str:
        return render_flame_graph(profile, all_frames=bool(self._all_frames.value), is_page=is_page)

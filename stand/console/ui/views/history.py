"""/history: deploys and configuration changes, newest first, each with a button to revert it."""

from nicegui import events

from stand.console.controller import ConsoleController
from stand.console.ui.location import Location
from stand.console.ui.views.base import Loader
from stand.console.ui.widgets import TemplateSection, run_action
from stand.engine.revert import revert_change
from stand.history.entries import describe_entry, read_history
from stand.knobs import format_value

REFRESH_SECONDS = 2
ROW_COUNT = 100
# One listener serves every row's button.
EMIT_ENTRY_ID = (
    "(event) => event.target.dataset.revert && emit(Number(event.target.dataset.revert))"
)


class HistoryView:
    def __init__(self, controller: ConsoleController, location: Location) -> None:
        self._controller, self._shows_all = controller, bool(location.get_value("all"))
        self._reverting_id: int | None = None
        self._loader = Loader(self._load_entries)
        with self._loader.results:
            self._list = TemplateSection("card history")
            self._list.on("click", self._revert_entry, js_handler=EMIT_ENTRY_ID)
        self._loader.start_loading(REFRESH_SECONDS)

    async def _load_entries(self) -> None:
        entries = (await read_history(self._controller.client))[::-1]
        self._list.render_template(
            "history.html",
            entries=entries if self._shows_all else entries[:ROW_COUNT],
            total_count=len(entries),
            reverting_id=self._reverting_id,
            describe_entry=describe_entry,
            format_value=format_value,
        )

    async def _revert_entry(self, event: events.GenericEventArguments) -> None:
        if self._reverting_id or not isinstance(event.args, int):
            return
        self._reverting_id = event.args
        try:
            self._loader.load_again()  # reverting a deploy takes seconds
            await run_action(self._controller, revert_change(self._controller.client, event.args))
        finally:
            self._reverting_id = None
        if not self._list.is_deleted:
            self._loader.load_again()

"""What the telemetry views share: loading with error handling, and the filter form."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from nicegui import ui

from stand.console.ui.location import Location
from stand.console.ui.widgets import FIELD_PROPS, TemplateSection, add_box, add_button
from stand.errors import StandError
from stand.i18n import N_, _

SERVICES = ("shop", "payment", "worker", "gateway")
TIME_RANGES = {
    "1m": N_("Last minute"),
    "5m": N_("Last 5 minutes"),
    "15m": N_("Last 15 minutes"),
    "1h": N_("Last hour"),
    "6h": N_("Last 6 hours"),
    "24h": N_("Last 24 hours"),
}
# The filters that mean the same for logs and for traces.
SHARED_FILTERS = ("service", "status", "route", "min_duration", "max_duration")


class Loader:
    """Runs a view's `load` in the background, and shows its progress and its error in place.

    The results are hidden while there is an error, so that old data cannot pass for current.
    """

    def __init__(self, load: Callable[[], Awaitable[None]], classes: str = "") -> None:
        self._load = load
        self._progress = ui.linear_progress(show_value=False, size="2px")
        self._progress.props("indeterminate").classes("loading")
        self._error = TemplateSection()
        self.results = add_box(f"results {classes}")
        self.results.visible = False

    def start_loading(self, repeat_seconds: float | None = None) -> None:
        """The timer ends with the view, which also cancels a query in progress."""
        with self.results:
            if repeat_seconds is None:
                ui.timer(0, self._run_load, once=True)
            else:
                ui.timer(repeat_seconds, self._run_periodic_load)

    def load_again(self) -> None:
        self._progress.visible = True
        self.start_loading()

    async def _run_periodic_load(self) -> None:
        """Skip a hidden tab. The round trip also keeps updates from queueing for a slow browser."""
        with suppress(TimeoutError):
            is_first_load = self._progress.visible
            if is_first_load or not await ui.run_javascript("document.hidden", timeout=30):
                await self._run_load()

    async def _run_load(self) -> None:
        try:
            await self._load()
        except StandError as error:
            self._error.render_error(error)
            self.results.visible = False
        else:
            self._error.content, self.results.visible = "", True
        self._progress.visible = False


class FilterForm:
    """Fields bound to URL parameters. Submitting the form navigates to the new URL."""

    def __init__(self, location: Location, reload: Callable[[], None]) -> None:
        self._location, self._reload = location, reload
        self._fields: list[tuple[str, ui.input | ui.select]] = []

    def add_input(
        self, name: str, label: str, example: str = "", suggestions: Sequence[str] = ()
    ) -> ui.input:
        field = ui.input(
            label,
            placeholder=example and _("e.g. {example}", example=example),
            value=self._location.get_value(name),
            autocomplete=list(suggestions),
        )
        self.bind_field(name, field)
        return field

    def add_select(self, name: str, label: str, options: Sequence[str] | Mapping[str, str]) -> None:
        labels = dict(options) if isinstance(options, Mapping) else {"": _("any")}
        labels |= {option: option for option in options if option not in labels}
        value = self._location.get_value(name, next(iter(labels)))
        labels.setdefault(value, value)  # the view reports a value that is not valid
        field = ui.select(labels, label=label, value=value, on_change=lambda: self.submit_form())
        self._fields.append((name, field.props(f"{FIELD_PROPS} stack-label").classes("filter")))

    def bind_field(self, name: str, field: ui.input) -> None:
        """Several fields with the same `name` give a repeated parameter."""
        field.props(f"{FIELD_PROPS} stack-label spellcheck=false").classes("filter")
        field.on("keydown.enter.exact.prevent", lambda: self.submit_form())
        self._fields.append((name, field))

    def add_time_range(self) -> None:
        since, until = self._location.get_value("since"), self._location.get_value("until", "now")
        with add_button("", lambda: None, "schedule").classes("time-range"):
            label = TemplateSection()
            try:
                interval = self._location.get_time_range().resolve_seconds()
            except StandError:  # the view reports it
                interval = None
            name = _(TIME_RANGES.get(since, "")) if until == "now" else None
            label.render_template("time_range.html", name=name, interval=interval, until=until)
            with ui.menu(), add_box("time-menu"):
                for age, title in TIME_RANGES.items():
                    ui.item(_(title), on_click=partial(self.submit_form, since=age, until=""))
                self.add_input("since", _("Since"), "10m, 2027-01-08T10:30Z")
                self.add_input("until", _("Until"), "now")

    def add_submit_button(self, label: str, icon: str) -> None:
        add_button(label, lambda: self.submit_form(), icon, primary=True)

    def submit_form(self, **changes: str | list[str]) -> None:
        values: dict[str, list[str]] = {}
        for name, field in self._fields:
            values.setdefault(name, []).append(field.value or "")
        target = self._location.with_params(**{**values, **changes})
        if sorted(target.params) == sorted(self._location.params):
            self._reload()
        else:
            ui.navigate.to(target.url)

"""A view's URL. It holds the view's whole state, so every state can be bookmarked or shared."""

from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import urlencode

from stand.i18n import _
from stand.telemetry.links import Links
from stand.telemetry.time_range import TimeRange


@dataclass(frozen=True)
class Location:
    path: str
    params: tuple[tuple[str, str], ...] = ()

    @property
    def url(self) -> str:
        return f"{self.path}?{urlencode(self.params)}" if self.params else self.path

    def get_values(self, name: str) -> list[str]:
        return [value for key, value in self.params if key == name and value]

    def get_value(self, name: str, default: str = "") -> str:
        return next(iter(self.get_values(name)), default)

    def get_time_range(self) -> TimeRange:
        return TimeRange(self.get_value("since"), self.get_value("until", "now"))

    def with_params(self, **changes: str | list[str]) -> Self:
        """Replace parameters. A list repeats a parameter, and an empty value removes it."""
        kept = [(name, value) for name, value in self.params if name not in changes]
        added = [
            (name, value)
            for name, values in changes.items()
            for value in ([values] if isinstance(values, str) else values)
            if value
        ]
        return replace(self, params=(*kept, *added))

    def with_interval(self, since: float, until: float) -> Self:
        time_range = TimeRange.from_seconds(since, until)
        return self.with_params(since=time_range.since, until=time_range.until, live="")

    def select_params(self, path: str, *names: str) -> Self:
        """Return the location of another view, with the time range and the parameters `names`."""
        names += ("since", "until")
        return type(self)(path, tuple(param for param in self.params if param[0] in names))


def build_interval_links(since: float, until: float) -> dict[str, str]:
    links = Links(TimeRange.from_seconds(since, until))
    return {
        _("Logs"): links.get_logs_url(),
        _("Slowest traces"): links.get_traces_url(order="slowest"),
    }

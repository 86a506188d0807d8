"""The student's rule file, in Prometheus's format, and the times at which an alert fires."""

import re
from collections.abc import Collection, Iterator
from typing import Annotated

from pydantic import BeforeValidator, Field

from stand.engine.document import KeyPath
from stand.i18n import _
from stand.load.stream import StrictModel

MAX_ALERT_COUNT = 5
UNIT_SECONDS = {"y": 31536000, "w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_DURATION_PATTERN = re.compile("".join(rf"(?:(\d{{1,9}}){unit})?" for unit in UNIT_SECONDS))


def _parse_duration(text: object) -> float:
    if text == "0":
        return 0
    if not (isinstance(text, str) and text and (match := _DURATION_PATTERN.fullmatch(text))):
        raise ValueError(_("expected a duration such as 90s or 2m"))
    counts = (int(count or 0) for count in match.groups())
    return sum(count * size for count, size in zip(counts, UNIT_SECONDS.values(), strict=True))


Duration = Annotated[float, BeforeValidator(_parse_duration)]


class AlertRule(StrictModel):
    alert: str = Field(min_length=1)
    expr: str = Field(min_length=1)
    pending_seconds: Duration = Field(default=0, alias="for")
    keep_firing_for: Duration = 0
    labels: dict[str, str] = Field(default_factory=dict)
    annotations: dict[str, str] = Field(default_factory=dict)

    def generate_firing_times(self, active_times: Collection[int], times: range) -> Iterator[int]:
        """Apply `for` and `keep_firing_for` to one series, as Prometheus's rule manager does."""
        active_since: int | None = None
        inactive_since: int | None = None
        is_firing = False
        for time in times:
            if time in active_times:
                inactive_since = None
                active_since = time if active_since is None else active_since
                is_firing = time - active_since >= self.pending_seconds
            else:
                inactive_since = time if inactive_since is None else inactive_since
                if not is_firing or time - inactive_since >= self.keep_firing_for:
                    active_since, is_firing = None, False
            if is_firing:
                yield time


class RuleGroup(StrictModel):
    name: str
    interval: Duration = 0  # accepted, but every rule is evaluated at each scrape
    rules: list[AlertRule]


class RuleFile(StrictModel):
    groups: list[RuleGroup]

    def get_rules(self) -> dict[KeyPath, AlertRule]:
        return {
            ("groups", group_index, "rules", rule_index): rule
            for group_index, group in enumerate(self.groups)
            for rule_index, rule in enumerate(group.rules)
        }

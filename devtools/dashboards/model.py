"""Dashboard and panel definitions, independent of Grafana's JSON format."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class GraphPanel:
    """A time series panel, or a state timeline if `states` is given."""

    title: str
    description: str
    unit: str
    queries: dict[str, str]  # legend -> PromQL
    states: dict[int, tuple[str, str]] = field(default_factory=dict)  # value -> (name, color)


@dataclass(frozen=True)
class LogsPanel:
    title: str
    description: str
    query: str  # LogQL


@dataclass(frozen=True)
class Dashboard:
    uid: str
    title: str
    description: str
    rows: dict[str, list[GraphPanel | LogsPanel]]  # row title -> panels


def make_rate_panel(title: str, description: str, queries: dict[str, str]) -> GraphPanel:
    return GraphPanel(title, description, "reqps", queries)

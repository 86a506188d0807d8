"""The service map: a node for each part of the stand, and the call rates between them."""

from typing import NamedTuple

from nicegui import ui

from stand.console.monitor import StandMonitor
from stand.console.snapshot import MetricsSnapshot
from stand.console.ui.formatting import format_count, format_duration
from stand.console.ui.header import ERROR_RATIO, SLOW_SECONDS
from stand.console.ui.widgets import Severity, add_box, add_text, set_data_attribute
from stand.i18n import N_, _, ngettext

# The center of each node, in percent of the map.
NODE_POSITIONS = {
    N_("Buyers"): (11, 20),
    N_("Shop"): (48, 20),
    N_("Payment"): (89, 20),
    N_("Cache"): (11, 80),
    N_("Pool"): (35, 80),
    N_("Mail"): (59, 80),
    N_("Queue"): (89, 80),
}
BREAKER_POSITION = (68.5, 5)
BREAKER_STATES: dict[int, tuple[Severity, str]] = {
    0: ("ok", N_("breaker closed")),
    1: ("error", N_("breaker open")),
    2: ("warning", N_("breaker half open")),
}
HEALTH_LABELS = {"down": N_("down"), "unresponsive": N_("unresponsive")}
DEPENDENCY_ERROR_RATIO = 0.25

Edge = tuple[str, str]


class NodeView(NamedTuple):
    severity: Severity
    headline: str
    detail: str = ""


def _get_severity(active: object, warning: object = False, error: object = False) -> Severity:
    return "error" if error else "warning" if warning else "ok" if active else "idle"


def describe_dependency(
    *,
    call_rate: float,
    failure_rate: float,
    p95: float | None,
    in_flight_count: float,
    queued_count: float,
    is_enabled: bool = True,
) -> NodeView:
    in_flight = _("{count:.0f} in flight", count=in_flight_count) if in_flight_count else ""
    queued = _("{count:.0f} queued", count=queued_count) if queued_count else ""
    if not call_rate:
        # A call is counted when it ends. Until then only the gauge shows it.
        if in_flight:
            return NodeView("warning", in_flight, queued or _("none finished"))
        return NodeView("idle", _("no calls") if is_enabled else _("off"), queued)
    failure_ratio = failure_rate / call_rate
    is_slow = (p95 or 0) > SLOW_SECONDS
    return NodeView(
        _get_severity(True, failure_ratio or is_slow, failure_ratio > DEPENDENCY_ERROR_RATIO),
        f"p95 {format_duration(p95)}",
        ", ".join(filter(None, (_("{ratio:.0%} fail", ratio=failure_ratio), queued or in_flight))),
    )


def describe_nodes(monitor: StandMonitor) -> dict[str, NodeView]:
    now = monitor.latest_snapshot
    lookup_rate = now.cache_hit_rate + now.cache_miss_rate
    is_degraded = now.failure_rate or now.max_p95 > SLOW_SECONDS
    nodes = {
        "Buyers": NodeView(
            _get_severity(now.request_rate, is_degraded, now.failure_ratio >= ERROR_RATIO),
            _("{ratio:.0%} served", ratio=1 - now.failure_ratio)
            if now.request_rate
            else (_("waiting") if now.requests_in_flight else _("none")),
            _("{rate} orders paid/s", rate=format_count(now.paid_order_rate)),
        ),
        "Shop": NodeView(
            _get_severity(
                now.request_rate or now.requests_in_flight, is_degraded, now.catalogue_failure_rate
            ),
            _("{rate} errors/s", rate=format_count(now.failure_rate)),
            _("{count:.0f} in flight", count=now.requests_in_flight),
        ),
        "Payment": describe_dependency(
            call_rate=now.attempt_rate,
            failure_rate=now.attempt_failure_rate,
            p95=now.payment_p95,
            in_flight_count=now.payments_in_flight,
            queued_count=now.payment_queue_depth,
        ),
        "Mail": describe_dependency(
            call_rate=now.mail_rate,
            failure_rate=now.mail_failure_rate,
            p95=now.mail_p95,
            in_flight_count=now.mails_in_flight,
            queued_count=now.queued_mail_count,
            is_enabled=monitor.get_knob_value("mail_mode") != "off",
        ),
        "Cache": NodeView(
            _get_severity(lookup_rate, now.cache_miss_rate > now.cache_hit_rate),
            _("{ratio:.0%} hits", ratio=now.cache_hit_rate / lookup_rate)
            if lookup_rate
            else _("no reads"),
            _("{rate} misses/s", rate=format_count(now.cache_miss_rate)),
        )
        if monitor.get_knob_value("cache_enabled")
        else NodeView("idle", _("off")),
        "Pool": NodeView(
            _get_severity(
                now.pool_acquire_rate or now.pool_busy_count,
                now.pool_waiting_count,
                now.pool_waiting_count >= 5,
            ),
            _(
                "{count:.0f} of {size} busy",
                count=now.pool_busy_count,
                size=monitor.get_knob_value("db_pool_max"),
            ),
            _("{count:.0f} waiting", count=now.pool_waiting_count),
        ),
        "Queue": NodeView(
            _get_severity(
                now.enqueue_rate or now.worker_mail_rate or now.queue_depth,
                now.queue_age > 2,
                now.queue_age > 10,
            ),
            ngettext("{count} job", "{count} jobs", round(now.queue_depth)),
            _(
                "oldest {age:.0f} s, {count:.0f} dead",
                age=now.queue_age,
                count=now.dead_letter_count,
            ),
        ),
    }
    if now.shop_health != "up":
        nodes |= dict.fromkeys(("Buyers", "Cache", "Pool", "Mail"), NodeView("idle", _("unknown")))
    for name, health in (
        ("Shop", now.shop_health),
        ("Payment", now.payment_health),
        ("Queue", now.worker_health),
    ):
        if health != "up":
            nodes[name] = NodeView(
                "error", _(HEALTH_LABELS[health]), _("the worker") if name == "Queue" else ""
            )
    return nodes


def get_edge_rates(now: MetricsSnapshot) -> dict[Edge, float]:
    return {
        ("Buyers", "Shop"): now.request_rate,
        ("Shop", "Payment"): now.attempt_rate - now.worker_attempt_rate,
        ("Shop", "Cache"): now.cache_hit_rate + now.cache_miss_rate,
        ("Shop", "Pool"): now.pool_acquire_rate,
        ("Shop", "Mail"): now.mail_rate - now.worker_mail_rate,
        ("Shop", "Queue"): now.enqueue_rate,
        ("Queue", "Payment"): now.worker_attempt_rate,
        ("Queue", "Mail"): now.worker_mail_rate,
    }


def get_edge_calls_in_flight(now: MetricsSnapshot) -> dict[Edge, float]:
    return {
        ("Buyers", "Shop"): now.requests_in_flight,
        ("Shop", "Payment"): now.payments_in_flight - now.worker_payments_in_flight,
        ("Shop", "Mail"): now.mails_in_flight - now.worker_mails_in_flight,
        ("Queue", "Payment"): now.worker_payments_in_flight,
        ("Queue", "Mail"): now.worker_mails_in_flight,
    }


def describe_breaker(monitor: StandMonitor) -> tuple[Severity, str]:
    states = monitor.latest_snapshot.breaker_states
    if not monitor.get_knob_value("breaker_enabled") or not states:
        return "idle", _("no breaker")
    worst_state = 1 if 1 in states else max(states)
    severity, name = BREAKER_STATES[worst_state]
    shard_count = f" {states.count(worst_state)}/{len(states)}" if len(states) > 1 else ""
    return severity, _(name) + shard_count


def _format_position(x: float, y: float) -> str:
    return f"left: {x}%; top: {y}%"


class ServiceMap:
    def __init__(self, monitor: StandMonitor) -> None:
        self._monitor = monitor
        self._edges: dict[Edge, tuple[ui.element, ui.label]] = {}
        self._nodes: dict[str, tuple[ui.element, ui.label, ui.label]] = {}
        with add_box("card map"), add_box("area"):
            svg = add_box(tag="svg")
            for edge in get_edge_rates(monitor.latest_snapshot):
                (x1, y1), (x2, y2) = NODE_POSITIONS[edge[0]], NODE_POSITIONS[edge[1]]
                with svg:
                    line = add_box(tag="line").props(f"x1={x1}% y1={y1}% x2={x2}% y2={y2}%")
                label = add_text(classes="edge-rate")
                self._edges[edge] = (
                    line,
                    label.style(_format_position((x1 + x2) / 2, (y1 + y2) / 2)),
                )
            self._breaker = add_text(classes="breaker").style(_format_position(*BREAKER_POSITION))
            for name, position in NODE_POSITIONS.items():
                with add_box("node").style(_format_position(*position)) as node:
                    set_data_attribute(node, "node", name)
                    add_text(_(name), "name")
                    self._nodes[name] = node, add_text("", "headline"), add_text("", "detail")

    def refresh(self) -> None:
        views = describe_nodes(self._monitor)
        for name, (node, headline, detail) in self._nodes.items():
            severity, headline.text, detail.text = views[name]
            set_data_attribute(node, "severity", severity)
        calls_in_flight = get_edge_calls_in_flight(self._monitor.latest_snapshot)
        for edge, rate in get_edge_rates(self._monitor.latest_snapshot).items():
            line, label = self._edges[edge]
            label.text = format_count(rate) + _("/s") if rate > 0.01 else ""
            is_active = label.text or calls_in_flight.get(edge)
            set_data_attribute(line, "severity", views[edge[1]].severity if is_active else "idle")
        severity, self._breaker.text = describe_breaker(self._monitor)
        set_data_attribute(self._breaker, "severity", severity)

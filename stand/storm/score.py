"""The figures that a preset gets in a storm."""

from dataclasses import dataclass

from stand.engine import client_measures, server_measures
from stand.engine.scope import Scope, UnmeasurableError
from stand.i18n import _
from stand.storm.faults import TimeRange

AuditCounts = dict[str, int]
MIN_CATALOGUE_AVAILABILITY = 0.999
CATALOGUE_ROUTES: client_measures.Routes = ["list", "product"]


@dataclass(frozen=True)
class Score:
    """The field names are the keys of `stand storm --json`. Latencies are in seconds."""

    checkouts: int
    orders_availability: float  # the share of checkouts that got a 201
    paid_in_the_end: float
    catalogue_requests: int  # while the shop was running
    catalogue_availability: float
    order_p95: float | None  # of 2xx responses
    failed_order_p95: float | None
    catalogue_p95: float | None  # of 2xx responses
    failed_catalogue_p95: float | None
    attempts_an_order: float | None
    seconds_to_recover: float | None
    duplicate_charges: int  # refunded ones included, because the buyer saw them
    money_without_order: int
    orders_without_money: int
    pending_orders: int
    stock_lost: int
    notes: list[str]
    complete: bool  # False if the generator could not send the whole load

    def list_violated_invariants(self) -> list[str]:
        violations = {
            _("orders were charged twice"): self.duplicate_charges,
            _("money was taken without an order"): self.money_without_order,
            _("orders are paid without a charge"): self.orders_without_money,
            _("orders are still pending"): self.pending_orders,
            _("stock was lost"): self.stock_lost,
            _("catalogue availability was under 99.9 %"): (
                self.catalogue_availability < MIN_CATALOGUE_AVAILABILITY
            ),
            _("no order was paid"): not self.paid_in_the_end,
            _("the shop did not recover"): self.seconds_to_recover is None,
        }
        return [description for description, is_violated in violations.items() if is_violated]


def compute_score(
    scope: Scope,
    *,
    shop_restarts: list[TimeRange],
    recovery_seconds: float | None,
    audit_before: AuditCounts,
    audit_after: AuditCounts,
    notes: list[str],
    is_complete: bool,
) -> Score:
    # Only requests sent during the storm count. Otherwise a slow recovery would add fault-free
    # requests to its own score.
    duration = scope.ended_at - scope.started_at
    count_responses = client_measures.count_responses
    checkout_count = count_responses(scope, "add", sent_until=duration)
    catalogue_results = [
        result
        for result in scope.recording.results
        if result.stream == "readers"
        and result.sent_at < scope.ended_at
        and not any(
            result.sent_at <= end and start <= result.received_at for start, end in shop_restarts
        )
    ]
    catalogue_success_count = sum(result.ok for result in catalogue_results)
    order_count = count_responses(scope, "order") - count_responses(scope, "order", status="none")
    attempt_count = server_measures.get_counter_increase(scope, "shop_payment_requests_total")
    confirmed_count = count_responses(scope, "order", status=201, sent_until=duration)
    paid_after_storm_count = count_responses(scope, "order", status=201, sent_since=duration)

    def get_p95(routes: client_measures.Routes, status: client_measures.Status) -> float | None:
        try:
            return client_measures.get_latency_percentile(
                scope, 95, routes, sent_until=duration, status=status
            )
        except UnmeasurableError:
            return None

    return Score(
        checkouts=int(checkout_count),
        orders_availability=confirmed_count / max(1, checkout_count),
        paid_in_the_end=(audit_after["paid_orders"] - paid_after_storm_count)
        / max(1, checkout_count),
        catalogue_requests=len(catalogue_results),
        catalogue_availability=catalogue_success_count / max(1, len(catalogue_results)),
        order_p95=get_p95("order", "ok"),
        failed_order_p95=get_p95("order", "failed"),
        catalogue_p95=get_p95(CATALOGUE_ROUTES, "ok"),
        failed_catalogue_p95=get_p95(CATALOGUE_ROUTES, "failed"),
        attempts_an_order=attempt_count / order_count if order_count else None,
        seconds_to_recover=recovery_seconds,
        duplicate_charges=audit_after["ever_duplicated"] - audit_before["ever_duplicated"],
        money_without_order=audit_after["money_without_order"],
        orders_without_money=audit_after["orders_without_money"],
        pending_orders=audit_after["pending_orders"],
        stock_lost=audit_after["stock_units"] - audit_before["stock_units"],
        notes=notes,
        complete=is_complete,
    )

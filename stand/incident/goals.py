"""A scenario's objective as drill expectations, described in the current language.

Each share is of the planned visits, not of the responses. So a request that was rejected or is
still waiting counts against it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from stand.engine.expectation import Expectation, ExpectationResult
from stand.engine.scope import Recording, Scope
from stand.i18n import N_, _
from stand.incident.model import Objective, Scenario
from stand.knobs import Value

# The names of streams are translated if the catalogue has them.
STREAM_NAMES = (N_("buyers"), N_("readers"))
# An offset after the last scrape, so that a rate is taken between the first scrape and the last.
LAST_SCRAPE_OFFSET = 3600


@dataclass(frozen=True)
class Goal:
    description: str
    expectation: Expectation
    is_share_of_visits: bool = False
    stream: str = ""  # for a goal of `objective.serve`


def build_goals(scenario: Scenario) -> list[Goal]:
    limits = [
        Goal(description, Expectation(formula))
        for description, formula in _iter_limits(scenario.objective)
    ]
    own_goals = [Goal(_(item.get_text()), item.check) for item in scenario.objective.expect]
    return [*_iter_shares(scenario), *own_goals, *limits]


def describe_objective(scenario: Scenario, knob_values: Mapping[str, Value]) -> list[str]:
    scope = Scope(Recording(), knob_values)
    return [
        f"{goal.description} {goal.expectation.format_expected(scope)}"
        for goal in build_goals(scenario)
    ]


def localize_results(
    scenario: Scenario, results: Sequence[ExpectationResult]
) -> list[ExpectationResult]:
    """`results` are those of one check, or none."""
    pairs = zip(results, build_goals(scenario), strict=bool(results))
    return [replace(result, description=goal.description) for result, goal in pairs]


def _iter_shares(scenario: Scenario) -> Iterator[Goal]:
    objective = scenario.objective
    window = f"sent_since=0, sent_until={objective.seconds}"

    def make_goal(description: str, formula: str, share: float, stream: str = "") -> Goal:
        return Goal(description, Expectation(f"min(1, {formula}) >= {share}"), True, stream)

    for name, goal in objective.serve.items():
        planned_count = scenario.load[name].rate * objective.seconds
        yield make_goal(
            _("share of {stream} served within {limit:g} s", stream=_(name), limit=goal.within),
            f"count({scenario.get_last_route(name)!r}, stream={name!r}, status='ok', "
            f"faster_than={goal.within}, {window}) / {planned_count}",
            goal.share,
            name,
        )
    if objective.paid:
        # An order that was only accepted, with 202, is served but not yet paid.
        rate = f"metric_rate('shop_orders_created_total', until={LAST_SCRAPE_OFFSET})"
        formula = f"{rate} / {scenario.order_rate}"
        yield make_goal(_("share of orders paid"), formula, objective.paid)
    if objective.confirmed:
        formula = (
            f"count('order', status=201, {window}) / {scenario.order_rate * objective.seconds}"
        )
        description = _("share of orders confirmed in the response")
        yield make_goal(description, formula, objective.confirmed)


def _iter_limits(objective: Objective) -> Iterator[tuple[str, str]]:
    """Descriptions with formulas. `measure_objective` supplies the variables that are no knobs."""
    if objective.fresh_prices:
        yield (
            _("product cards served from the cache, whose price may be stale"),
            "metric('shop_cache_requests_total', result='hit') == 0",
        )
    if objective.correct_totals:
        yield _("orders with a wrong total"), "wrong_totals == 0"
    if objective.memory_growth:
        memory = "'process_resident_memory_bytes', job='shop'"
        yield (
            _("growth of the shop's memory, MB"),
            f"(gauge({memory}) - gauge({memory}, until=0)) / 1e6 <= {objective.memory_growth}",
        )
    if objective.backlog is not None:
        yield _("jobs in the queue"), f"gauge('shop_queue_depth') <= {objective.backlog}"
    if objective.max_changes:
        yield (
            _("knobs that differ from when you were paged"),
            f"changed_knobs <= {objective.max_changes}",
        )

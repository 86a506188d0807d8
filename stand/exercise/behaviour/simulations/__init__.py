"""The simulation of each exercise, by its name."""

from stand.exercise.behaviour.simulation import Simulation
from stand.exercise.behaviour.simulations.bulkhead import BulkheadSimulation
from stand.exercise.behaviour.simulations.circuit_breaker import BreakerSimulation
from stand.exercise.behaviour.simulations.deadline import DeadlineSimulation
from stand.exercise.behaviour.simulations.retry import RetrySimulation
from stand.exercise.behaviour.simulations.retry_budget import BudgetSimulation
from stand.exercise.behaviour.simulations.single_flight import SingleFlightSimulation
from stand.exercise.behaviour.simulations.token_bucket import TokenBucketSimulation

SIMULATIONS: dict[str, type[Simulation]] = {
    "retry": RetrySimulation,
    "retry-budget": BudgetSimulation,
    "deadline": DeadlineSimulation,
    "circuit-breaker": BreakerSimulation,
    "bulkhead": BulkheadSimulation,
    "token-bucket": TokenBucketSimulation,
    "single-flight": SingleFlightSimulation,
}

"""A shop whose replaceable patterns are trivial implementations without any telemetry."""

from contextlib import contextmanager, nullcontext, suppress

from servicekit.http.server import run_server
from shop.app import create_app
from shop.implementations import PatternImplementations
from shop.patterns.breaker import BreakerState, CircuitOpenError
from shop.patterns.bulkhead import BulkheadFullError
from shop.patterns.deadline import DeadlineExceededError
from shop.patterns.rate_limit import RateLimitDecision
from shop.patterns.retry import CallFailedError
from shop.settings import ShopSettings


async def retry_exactly_once(attempt, policy, budget, deadline, sleep):
    with suppress(CallFailedError):
        return await attempt()
    budget.try_acquire_retry(policy.budget_ratio)
    await sleep(0.01)
    await attempt()


class EmptyBudget:
    def try_acquire_retry(self, ratio):
        return False


class ExpiredDeadline:
    remaining_seconds = 0

    def __init__(self, seconds):
        pass

    def check_remaining(self, wait_seconds=0):
        raise DeadlineExceededError

    def cancel_on_expiry(self):
        return nullcontext()


class OneFailureBreaker:
    state = BreakerState.CLOSED

    def get_state(self, policy):
        return self.state

    def check_permission(self, policy):
        if self.state is BreakerState.OPEN:
            raise CircuitOpenError

    @contextmanager
    def guard_call(self, policy):
        self.check_permission(policy)
        try:
            yield
        except CallFailedError:
            self.state = BreakerState.OPEN
            raise


class FullBulkhead:
    def acquire_slot(self, **limits):
        raise BulkheadFullError


class EmptyTokenBucket:
    def __init__(self, redis):
        pass

    async def try_acquire(self, client_key, limit):
        return RateLimitDecision(is_allowed=False, remaining_count=0, reset_seconds=1)


class ConstantSingleFlight:
    async def load_once(self, key, load, on_join):
        on_join()
        return b'{"detail": "constant"}'


def create_custom_app():
    return create_app(
        PatternImplementations(
            retry=retry_exactly_once,
            create_retry_budget=EmptyBudget,
            create_deadline=ExpiredDeadline,
            create_breaker=OneFailureBreaker,
            create_bulkhead=FullBulkhead,
            create_token_bucket=EmptyTokenBucket,
            create_single_flight=ConstantSingleFlight,
        )
    )


if __name__ == "__main__":
    settings = ShopSettings.from_environment()
    run_server(f"{__spec__.name}:create_custom_app", settings, settings.shop_port)

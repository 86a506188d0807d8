"""Checks of the token bucket. All values are binary fractions, so the arithmetic is exact."""

from collections.abc import Sequence
from enum import StrEnum

from stand.exercise.behaviour.simulation import Simulation, format_value
from stand.i18n import N_

WAITS = {"wait": 0.625, "wait longer": 1.25, "wait long": 10}  # in tokens gained
CLIENTS = ("first", "second")


class Rule(StrEnum):
    BURST = N_("A new client may send exactly `burst` requests at once")
    CLIENTS = N_("Each client has its own bucket")
    REFILL = N_("A bucket gains `rate` tokens per second, up to `burst`")
    RETRY_AFTER = N_("get_retry_after gives the time until the next token")


class TokenBucketSimulation(Simulation):
    entry_point = "TokenBucket"
    rules = Rule
    parameter_sets = ({"rate": 0.5, "burst": 1}, {"rate": 2, "burst": 2}, {"rate": 4, "burst": 3})

    async def set_up(self) -> None:
        await super().set_up()
        self._tokens = dict.fromkeys(CLIENTS, float(self.parameters["burst"]))
        self._active_clients: set[str] = set()

    def list_actions(self) -> Sequence[str]:
        return (*CLIENTS, "retry after", *WAITS) if self._active_clients else CLIENTS[:1]

    async def apply_action(self, action: str) -> None:
        rate, burst = self.parameters["rate"], self.parameters["burst"]
        if action in CLIENTS:
            self._send_request(action)
        elif action in WAITS:
            await self.advance_clock(WAITS[action] / rate)
            for client, tokens in self._tokens.items():
                self._tokens[client] = min(burst, tokens + WAITS[action])
        else:
            actual = self.call_method("get_retry_after", CLIENTS[0])
            expected = max(0.0, 1 - self._tokens[CLIENTS[0]]) / rate
            self.require_value(Rule.RETRY_AFTER, actual, expected)

    def _send_request(self, client: str) -> None:
        self._active_clients.add(client)
        rule = Rule.REFILL if self.now else Rule.BURST
        actual, expected = self.call_method("try_acquire", client), self._tokens[client] >= 1
        self.require_condition(
            Rule.CLIENTS if len(self._active_clients) > 1 and not self.now else rule,
            actual == expected,
            N_("Expected {expected}, got {actual}. Tokens in the bucket: {tokens:g}."),
            expected=str(expected),
            actual=format_value(actual),
            tokens=self._tokens[client],
        )
        self._tokens[client] -= expected

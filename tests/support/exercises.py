"""Solutions of the exercises. Each wrong one is a right one with a typical mistake."""

from pathlib import Path
from typing import NamedTuple

SOLUTIONS_DIRECTORY = Path(__file__).with_name("solutions")
RIGHT_SOLUTIONS = {
    "retry": ("retry_full_jitter.py", "retry_equal_jitter.py"),
    "retry-budget": ("retry_budget_queues.py", "retry_budget_timers.py"),
    "deadline": ("deadline_timeout.py", "deadline_task.py"),
    "circuit-breaker": ("circuit_breaker_states.py", "circuit_breaker_timer.py"),
    "bulkhead": ("bulkhead_counters.py", "bulkhead_slots.py"),
    "token-bucket": ("token_bucket_tokens.py", "token_bucket_gcra.py"),
    "single-flight": ("single_flight_shield.py", "single_flight_waiters.py"),
    "alert-rule": ("alert_rule_ratio.yml", "alert_rule_two_windows.yml"),
}
PATTERN_NAMES = [name for name in RIGHT_SOLUTIONS if name != "alert-rule"]


class Mistake(NamedTuple):
    old: str
    new: str
    expected_check: str  # a part of the name of a check that fails
    expected_message: str


MISTAKES = {
    "retry": {
        "no backoff": Mistake("random.uniform(0, limit)", "0", "limit of the delay", "up to 1 s"),
        "no jitter": Mistake("random.uniform(0, limit)", "limit", "different times", "spread"),
        "constant limit": Mistake(" * 2**retry_index", "", "doubles", "up to 2 s"),
        "no cap": Mistake("min(max_seconds, ", "(", "max_seconds", "up to 1.5 s"),
        "cap after jitter": Mistake(
            "random.uniform(0, limit)",
            "min(max_seconds, random.uniform(0, base_seconds * 2**retry_index))",
            "different times",
            "compute the limit first",
        ),
        "retries a decline": Mistake(
            "not is_transient(error) or ", "", "not transient", "raise PermanentError"
        ),
        "hides the last error": Mistake(
            " or retry_index == max_retries", "", "last attempt", "raise TransientError"
        ),
        "blocking sleep": Mistake(
            "await asyncio.sleep", "__import__('time').sleep", "block", "asyncio.sleep()"
        ),
    },
    "retry-budget": {
        "off by one": Mistake(") + 1 >", ") >", "denied", "Expected False, got True"),
        "no reserve": Mistake("self.reserve + ", "", "granted", "Expected True, got False"),
        "never expires": Mistake("now - self.window_seconds", "0", "window_seconds", "retries: 0"),
        "calls never expire": Mistake(
            "(self.calls, self.retries)", "[self.retries]", "window_seconds", "calls: 0"
        ),
        "counts denied retries": Mistake(
            "return False", "self.retries.append(now); return False", "is granted", "calls: 1"
        ),
        "never spends": Mistake("self.retries.append(now)", "pass", "denied", "retries: 1"),
    },
    "deadline": {
        "negative time": Mistake("max(0, ", "(", "counts down", "Expected 0, got -2"),
        "full time for each step": Mistake(
            "timeout(self.get_remaining_seconds())", "timeout(self.seconds)", "at the", "waiting"
        ),
        "starts when expired": Mistake("raise TimeoutError", "pass", "No operation", "was started"),
        "leaves the operation running": Mistake(
            "operation()", "asyncio.shield(operation())", "Cancelling", "still running"
        ),
        "drops the result": Mistake("return await", "await", "its result", "got `return None`"),
        "never cancels": Mistake(
            "timeout(self.get_remaining_seconds())", "timeout(None)", "at the deadline", "waiting"
        ),
    },
    "circuit-breaker": {
        "opens too early": Mistake("is_full and ", "", "stays closed", "Expected True"),
        "strict threshold": Mistake(">= self.failure", "> self.failure", "opens", "Expected False"),
        "never probes": Mistake("+ self.open_seconds", "+ 1e9", "a probe is", "Expected True"),
        "many probes": Mistake(
            'return self.state == "closed"', 'return self.state != "open"', "during", "got True"
        ),
        "keeps old results": Mistake("self.results.clear()", "", "no results", "Expected True"),
        "does not restart the timer": Mistake(
            '"half open":\n            self.open_circuit()',
            '"half open":\n            self.state = "open"',
            "failed probe",
            "Expected False",
        ),
        "closes on a late success": Mistake(
            '== "half open":\n            self.state',
            '!= "closed":\n            self.state',
            "breaker",
            "Expected False",
        ),
    },
    "bulkhead": {
        "off by one": Mistake("<= 0", "< 0", "no free slot", "It was admitted"),
        "leaks on an error": Mistake(
            "finally:",
            "except ImportError:\n            pass\n        else:",
            "returns",
            "rejected",
        ),
        "suppresses errors": Mistake(
            "finally:",
            "except Exception:\n            pass\n        finally:",
            "propagates",
            "suppressed",
        ),
        "no fallback for a VIP": Mistake(
            ' and self.free["vip"] > 0', "", "gets a slot", "1 shared, 0 VIP"
        ),
        "anyone takes a VIP slot": Mistake("is_vip and ", "", "no free slot", "0 shared, 1 VIP"),
        "wrong compartment": Mistake(
            "[compartment] += 1", '["shared"] += 1', "own compartment", "Free slots"
        ),
    },
    "token-bucket": {
        "starts empty": Mistake("(self.burst, time", "(0, time", "new client", "Expected True"),
        "no cap": Mistake("min(self.burst, ", "(", "up to `burst`", "Expected False"),
        "spends a fraction": Mistake("tokens < 1", "tokens <= 0", "gains", "bucket: 0.625"),
        "whole tokens only": Mistake(
            "(time.monotonic() - updated_at) * self.rate",
            "int((time.monotonic() - updated_at) * self.rate)",
            "get_retry_after",
            "Expected 0.75, got 2",
        ),
        "one bucket for all": Mistake(
            "def try_acquire(self, client):",
            "def try_acquire(self, client):\n        client = 'first'",
            "own bucket",
            "Expected True",
        ),
        "shared between instances": Mistake(
            "    self.buckets = {}", "buckets = {}", "unexpected", "class attribute"
        ),
    },
    "single-flight": {
        "no sharing": Mistake(
            "if key not in", "return await load()\n        if key not in", "share", "Another load"
        ),
        "caches forever": Mistake("self.tasks.pop(key)", "None", "next reader", "No load"),
        "caches an error": Mistake(
            "self.tasks.pop(key)", "_task.exception() or self.tasks.pop(key)", "next", "No load"
        ),
        "no shield": Mistake("asyncio.shield", "", "cancelled reader", "asyncio.shield()"),
        "ignores the key": Mistake(
            "if key not in", "key = 0\n        if key not in", "other keys", "No load"
        ),
    },
    "alert-rule": {
        "no for": Mistake("for: 3m", "for: 0s", "45 s", "It fired after"),
        "long for": Mistake("for: 3m", "for: 10m", "Every order", "the limit is 300 s"),
        "forgets up": Mistake('or up{job="shop"} == 0', "", "is down", "never fired"),
        "no minimum rate": Mistake("> 0.5", "> 0", "idle", "fir"),
        "counts 4xx": Mistake('"5.."', '"[45].."', "scraper", "It fired after"),
        "only 500": Mistake('"5.."', '"500"', "Every order", "never fired"),
        "low threshold": Mistake("> 0.05", "> 0.01", "sale", "It fired after"),
        "counts errors": Mistake(
            "/ sum(rate(http_requests_total[1m])) > 0.05", "> 3", "night", "never fired"
        ),
        "resolves late": Mistake(
            "for: 3m", "for: 3m\n        keep_firing_for: 20m", "Every order", "still firing"
        ),
    },
}


def read_solution(name, index=0):
    return (SOLUTIONS_DIRECTORY / RIGHT_SOLUTIONS[name][index]).read_text()


def edit_solution(name, old, new):
    source = read_solution(name)
    assert source.count(old) == 1, f"{old!r} occurs {source.count(old)} times"
    return source.replace(old, new)


def make_wrong_solution(name, mistake):
    return edit_solution(name, *MISTAKES[name][mistake][:2])

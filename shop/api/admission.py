"""Admission control: the patterns that an API request passes before its route.

    rate limit        first, so that one client's excess does not get other clients shed
      waiting room    before shedding, so that waiting clients use no in-flight slot
        shedding      counts only the requests that will be processed

Health, metrics and admin routes have no admission control.
"""

from collections.abc import Awaitable, Callable, Coroutine, Mapping
from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from servicekit.config.live_knobs import LiveKnobs
from shop.api.abandoned_requests import AbandonedRequests
from shop.api.client_identity import ClientIdentity, get_client_identity
from shop.api.memory_leak import MemoryLeak
from shop.domain.buyers import BuyerClass, get_buyer_class
from shop.knobs import ShopKnobs
from shop.patterns.rate_limit import Algorithm, RateLimit, RateLimiter, enforce_rate_limit
from shop.patterns.shedding import LoadShedder, Priority, SheddingPolicy
from shop.patterns.waiting_room import WaitingRoom
from shop.telemetry.rate_limit import RateLimitTelemetry


class AdmissionControl:
    def __init__(
        self,
        knobs: LiveKnobs[ShopKnobs],
        rate_limiters: Mapping[Algorithm, RateLimiter],
        waiting_room: WaitingRoom,
        shedder: LoadShedder,
        abandoned_requests: AbandonedRequests,
    ) -> None:
        self._knobs = knobs
        self._rate_limiters = rate_limiters
        self._waiting_room = waiting_room
        self._shedder = shedder
        self._abandoned_requests = abandoned_requests
        self._memory_leak = MemoryLeak()
        knobs.add_listener(lambda values: shedder.set_policy(_build_shedding_policy(values)))

    def create_router(self, tag: str, *, priority: Priority) -> APIRouter:
        """Return a router under /api whose routes all have admission control."""
        admit_request = self._admit_request

        # A route class, not a dependency: it rejects a request before its body is parsed.
        class AdmissionRoute(APIRoute):
            def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
                return partial(admit_request, super().get_route_handler(), priority)

        return APIRouter(prefix="/api", tags=[tag], route_class=AdmissionRoute)

    async def _admit_request(
        self,
        handle_request: Callable[[Request], Awaitable[Response]],
        priority: Priority,
        request: Request,
    ) -> Response:
        knobs = self._knobs.request_snapshot
        self._memory_leak.on_request(knobs.leak_enabled)
        if knobs.rate_limit:
            await self._enforce_rate_limit(get_client_identity(request), knobs)
        if knobs.waiting_room_rate:
            client_key = _get_client_key(get_client_identity(request))
            await self._waiting_room.admit_client(client_key, knobs.waiting_room_rate)
        with self._shedder.admit_request(priority):
            return await self._abandoned_requests.run_handler(handle_request, request)

    async def _enforce_rate_limit(self, client: ClientIdentity, knobs: ShopKnobs) -> None:
        buyer_class = get_buyer_class(client.user_id) if client.user_id else "regular"
        await enforce_rate_limit(
            self._rate_limiters[knobs.rate_limit_algorithm],
            _get_client_key(client),
            _build_rate_limit(knobs, buyer_class),
            RateLimitTelemetry(buyer_class),
        )


def _get_client_key(client: ClientIdentity) -> str:
    return f"buyer:{client.user_id}" if client.user_id else f"address:{client.address}"


def _build_rate_limit(knobs: ShopKnobs, buyer_class: BuyerClass) -> RateLimit:
    factor = {
        "regular": 1,
        "vip": knobs.rate_limit_vip_factor,
        "background": knobs.rate_limit_background_factor,
    }[buyer_class]
    burst = (knobs.rate_limit_burst or knobs.rate_limit) * factor
    return RateLimit(rate=knobs.rate_limit * factor, burst=max(1, int(burst)))


def _build_shedding_policy(knobs: ShopKnobs) -> SheddingPolicy:
    return SheddingPolicy(
        max_in_flight=knobs.shed_max_in_flight,
        is_adaptive=knobs.shed_adaptive,
        slow_request_seconds=knobs.shed_slow_ms / 1000,
    )

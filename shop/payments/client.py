"""The provider's HTTP API. One method call is one request; retries are in pipeline.py."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from decimal import Decimal
from typing import Any, Literal

import httpx
from opentelemetry.trace import SpanKind, get_current_span
from prometheus_client import Counter, Gauge, Histogram

from servicekit.http.client import create_http_client, is_connect_error
from servicekit.http.responses import to_json
from servicekit.provider import API_KEY_HEADER, ENDPOINT_PREFIXES, ProviderSettings
from servicekit.telemetry.metrics import LATENCY_BUCKETS, init_counter, make_exemplar
from servicekit.telemetry.request_context import bind_log_fields
from servicekit.telemetry.traces import get_trace_id, get_tracer, propagator
from shop.domain.charges import ChargeRequest, LedgerCharge
from shop.payments.errors import (
    PaymentConnectError,
    PaymentDeclinedError,
    PaymentError,
    PaymentRejectedError,
    PaymentResponseLostError,
    PaymentTimeoutError,
)

DEFAULT_TIMEOUT_SECONDS = 5

ATTEMPTS = init_counter(
    Counter("shop_payment_requests_total", "Payment attempts sent.", ["result"]),
    ["ok", "error", "timeout"],
)
ATTEMPT_DURATION = Histogram(
    "shop_payment_duration_seconds", "Duration of each payment attempt.", buckets=LATENCY_BUCKETS
)
CALLS_IN_PROGRESS = Gauge(
    "shop_outbound_calls_in_progress",
    "Calls to the provider that await a response.",
    ["call"],
    multiprocess_mode="livesum",
)
PAYMENTS_IN_PROGRESS, MAILS_IN_PROGRESS = map(CALLS_IN_PROGRESS.labels, ("pay", "mail"))


class PaymentClient:
    """Every method raises PaymentError if its request fails."""

    def __init__(
        self,
        provider_url: str,
        sidecar_url: str,
        admin_token: str,
        get_database_id: Callable[[], Awaitable[str]],
        get_settings: Callable[[], ProviderSettings] = ProviderSettings,
        shop_url: str = "",
    ) -> None:
        self._base_url = provider_url.rstrip("/")
        upstream_urls = {"payment": provider_url, "sidecar": sidecar_url, "shop": shop_url}
        self._get_settings = get_settings
        # Parsed once, because that takes tens of microseconds. By upstream and endpoint.
        self._pay_urls = {
            (upstream, endpoint): httpx.URL(f"{base_url.rstrip('/')}{prefix}/pay")
            for upstream, base_url in upstream_urls.items()
            for endpoint, prefix in ENDPOINT_PREFIXES.items()
        }
        self._auth_headers = {"Authorization": f"Bearer {admin_token}"} if admin_token else {}
        self._get_database_id = get_database_id
        self._selected_database_id = ""
        # httpx's timeouts apply to each phase separately, so `_send_request` sets its own.
        self._http_client = create_http_client(
            timeout=None, get_keep_alive_seconds=lambda: get_settings().keep_alive_seconds
        )

    async def aclose(self) -> None:
        await self._http_client.aclose()

    async def send_charge(
        self,
        charge: ChargeRequest,
        *,
        timeout_seconds: float,
        propagate_deadline: bool,
        upstream: Literal["payment", "sidecar", "shop"],
    ) -> None:
        body = await self._build_order_body(charge.order_id)
        body |= {"amount": charge.amount, "shard": charge.shard}
        headers = {"X-Deadline-Ms": str(int(timeout_seconds * 1000))} if propagate_deadline else {}
        if charge.idempotency_key:
            headers["Idempotency-Key"] = charge.idempotency_key
        settings = self._get_settings()
        headers[API_KEY_HEADER] = settings.api_key
        url = self._pay_urls[upstream, settings.endpoint]
        started_at, result = time.perf_counter(), "error"
        try:
            with PAYMENTS_IN_PROGRESS.track_inprogress():
                content = await self._post_json(url, body, timeout_seconds, headers)
            if b'"paid"' not in content:  # a proxy can send a 200 that the provider did not
                raise PaymentResponseLostError
            result = "ok"
        except PaymentTimeoutError:
            result = "timeout"
            raise
        finally:
            ATTEMPTS.labels(result).inc()
            exemplar = make_exemplar(get_trace_id(get_current_span()))
            ATTEMPT_DURATION.observe(time.perf_counter() - started_at, exemplar)

    async def list_charges(self, cursor: int, from_order_id: int = 0) -> list[LedgerCharge]:
        """Return the page of charges after the charge id `cursor`; it is empty at the end.

        `from_order_id` skips to the first charge of that order or of a later one.
        """
        database_id = await self._get_database_id()
        query = {"database": database_id, "after": str(cursor), "from_order": str(from_order_id)}
        request = httpx.Request("GET", self._build_url("/charges"), params=query)
        return _parse_charges(await self._send_request(request, DEFAULT_TIMEOUT_SECONDS))

    async def iterate_charge_pages(
        self, cursor: int, from_order_id: int = 0
    ) -> AsyncIterator[list[LedgerCharge]]:
        while page := await self.list_charges(cursor, 0 if cursor else from_order_id):
            yield page
            cursor = page[-1].id

    async def void_order(self, order_id: int) -> list[LedgerCharge]:
        """Forbid further charges of the order, and return those that were made."""
        body = await self._build_order_body(order_id)
        url = self._build_url("/void")
        return _parse_charges(await self._post_json(url, body, headers=self._auth_headers))

    async def refund_charge(self, charge_id: int) -> None:
        url = self._build_url(f"/charges/{charge_id}/refund")
        await self._post_json(url, None, headers=self._auth_headers)

    async def send_mail(self, order_id: int, timeout_seconds: float) -> None:
        body = await self._build_order_body(order_id)
        with MAILS_IN_PROGRESS.track_inprogress():
            await self._post_json(self._build_url("/mail"), body, timeout_seconds)

    async def select_ledger_database(self) -> None:
        """Make the stub's /admin/ledger report on this database. Sent once for each id."""
        database_id = await self._get_database_id()
        if database_id != self._selected_database_id:
            url, body = f"{self._base_url}/admin/ledger/database", {"database": database_id}
            request = httpx.Request("PUT", url, json=body, headers=self._auth_headers)
            await self._send_request(request, DEFAULT_TIMEOUT_SECONDS)
            self._selected_database_id = database_id

    def _build_url(self, path: str) -> str:
        return f"{self._base_url}{ENDPOINT_PREFIXES[self._get_settings().endpoint]}{path}"

    async def _build_order_body(self, order_id: int) -> dict[str, Any]:
        return {"order_id": order_id, "database": await self._get_database_id()}

    async def _post_json(
        self,
        url: httpx.URL | str,
        body: dict[str, Any] | None,
        timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS,
        headers: dict[str, str] | None = None,
    ) -> bytes:
        headers = {"Content-Type": "application/json", **(headers or {})}
        with get_tracer().start_as_current_span(
            "POST", kind=SpanKind.CLIENT, attributes={"http.url": str(url)}, record_exception=False
        ):
            propagator.inject(headers)
            content = to_json(body) if body else None
            request = httpx.Request("POST", url, content=content, headers=headers)
            return await self._send_request(request, timeout_seconds)

    async def _send_request(self, request: httpx.Request, timeout_seconds: float) -> bytes:
        try:
            async with asyncio.timeout(timeout_seconds):
                response = await self._http_client.send(request)
        except TimeoutError:
            raise PaymentTimeoutError from None
        except httpx.TransportError as error:
            bind_log_fields(payment_error=str(error) or repr(error))
            if is_connect_error(error):
                raise PaymentConnectError from error
            raise PaymentResponseLostError from error
        if response.is_error:
            bind_log_fields(payment_error=f"HTTP {response.status_code}")
            raise _build_error(response)
        return response.content


def _build_error(response: httpx.Response) -> PaymentError:
    header = response.headers.get("retry-after", "")
    retry_after = int(header) if header.isdecimal() else None
    match response.status_code:
        case 402:
            return PaymentDeclinedError()
        case 502:
            return PaymentResponseLostError(retry_after=retry_after)
        case 504:
            return PaymentTimeoutError(retry_after=retry_after)
        case status if status == 429 or status >= 500:
            return PaymentError(retry_after=retry_after)
        case _:
            return PaymentRejectedError()


def _parse_charges(content: bytes) -> list[LedgerCharge]:
    return [
        LedgerCharge(charge["id"], charge["order_id"], charge["amount"], charge["refunded"])
        for charge in json.loads(content, parse_float=Decimal)["charges"]
    ]

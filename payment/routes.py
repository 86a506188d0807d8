"""The provider's public API: pay, list charges, refund, void. It also simulates a mail service."""

import asyncio
from contextlib import suppress
from decimal import Decimal
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Header, Path, Query, Request, Response
from prometheus_client import Counter
from pydantic import BaseModel, Field

from payment.account import Account
from payment.errors import ProviderError
from payment.ledger import Ledger, Payment
from payment.processor import PaymentProcessor, should_inject_fault
from payment.settings import PaymentKnobs
from servicekit.config.live_knobs import LiveKnobs
from servicekit.http.admin import require_access
from servicekit.http.auth import check_token_and_origin
from servicekit.http.responses import JSONResponse
from servicekit.provider import API_KEY_HEADER
from servicekit.telemetry.request_context import bind_log_fields

MAX_HANG_SECONDS = 600
ID_LIMITS: dict[str, Any] = {"ge": 0, "lt": 2**63}
DATABASE_PATTERN = r"^[0-9a-z-]{0,64}$"

REFUNDS = Counter("payment_refunds_total", "Charges refunded.")
MAILS = Counter("payment_mails_total", "Mails sent.")


class OrderReference(BaseModel):
    order_id: Annotated[int, Field(**ID_LIMITS)]
    database: Annotated[str, Field(pattern=DATABASE_PATTERN)] = ""


class PaymentRequest(OrderReference):
    amount: Annotated[Decimal, Field(ge=0, lt=10**16)]
    shard: Annotated[int, Field(ge=1, le=16)] = 1


class OrderResult(BaseModel):
    status: Literal["paid", "sent"]
    order_id: int


class RefundResult(BaseModel):
    status: Literal["refunded"]
    charge_id: int


class Charge(BaseModel):
    id: int
    order_id: int
    amount: float
    refunded: bool


class ChargeList(BaseModel):
    charges: list[Charge]


def create_provider_router(
    knobs: LiveKnobs[PaymentKnobs], ledger: Ledger, account: Account, admin_token: str
) -> APIRouter:
    router = APIRouter(tags=["provider"])
    processor = PaymentProcessor(knobs, ledger)
    # These two change what an earlier payment means, so a stranger must not call them.
    merchant_only = [require_access(admin_token, check_token_and_origin)]

    @router.post("/pay", response_model=OrderResult)
    async def create_payment(
        request: Request,
        body: PaymentRequest,
        idempotency_key: Annotated[str | None, Header(min_length=1, max_length=255)] = None,
        x_deadline_ms: Annotated[int | None, Header(ge=0, le=3_600_000)] = None,
    ) -> Response:
        async def wait_for_disconnect() -> None:
            with suppress(TimeoutError):
                async with asyncio.timeout(MAX_HANG_SECONDS):
                    await request.receive()  # after the body, the next message is the disconnect

        bind_log_fields(order_id=body.order_id)
        account.check_api_key(request.headers.get(API_KEY_HEADER))
        payment = Payment(body.database, body.order_id, round(body.amount * 100), idempotency_key)
        timeout = None if x_deadline_ms is None else x_deadline_ms / 1000
        await processor.process_payment(payment, body.shard, timeout, wait_for_disconnect)
        return JSONResponse({"status": "paid", "order_id": body.order_id})

    @router.get("/charges", response_model=ChargeList)
    async def list_charges(
        database: Annotated[str, Query(pattern=DATABASE_PATTERN)] = "",
        after: Annotated[int, Query(**ID_LIMITS)] = 0,
        limit: Annotated[int, Query(ge=1, le=1000)] = 1000,
        from_order: Annotated[int, Query(**ID_LIMITS)] = 0,
    ) -> Response:
        """Oldest first. Pass the last id as `after` for the next page.

        `from_order` skips to the first charge of that order or a later one.
        """
        if from_order:
            after = max(after, ledger.get_cursor_before(database, from_order))
        return JSONResponse({"charges": ledger.list_charges(database, after, limit)})

    @router.post(
        "/charges/{charge_id}/refund", response_model=RefundResult, dependencies=merchant_only
    )
    async def refund_charge(charge_id: Annotated[int, Path(**ID_LIMITS)]) -> Response:
        """Idempotent: a charge is refunded once."""
        if should_inject_fault(knobs.request_snapshot.refund_fail_rate):
            raise ProviderError
        REFUNDS.inc(ledger.refund_charge(charge_id))
        return JSONResponse({"status": "refunded", "charge_id": charge_id})

    @router.post("/void", response_model=ChargeList, dependencies=merchant_only)
    async def void_order(order: OrderReference) -> Response:
        """After this no attempt can charge the order. Existing charges stay."""
        bind_log_fields(order_id=order.order_id)
        return JSONResponse({"charges": ledger.void_order(order.database, order.order_id)})

    @router.post("/mail", response_model=OrderResult)
    async def send_mail(order: OrderReference) -> Response:
        bind_log_fields(order_id=order.order_id)
        await asyncio.sleep(knobs.request_snapshot.mail_delay_ms / 1000)
        if should_inject_fault(knobs.request_snapshot.mail_fail_rate):
            raise ProviderError
        MAILS.inc()
        return JSONResponse({"status": "sent", "order_id": order.order_id})

    return router

"""Admin routes that audit and settle the orders of an experiment."""

from fastapi import APIRouter, Response
from pydantic import BaseModel

from servicekit.errors import ServiceError
from servicekit.http.responses import JSONResponse
from shop.api.input_types import BigInt
from shop.checkout.audit import Auditor
from shop.checkout.cleanup import OrderCleanup
from shop.payments.errors import PaymentError
from shop.storage.database import Database
from shop.storage.orders import get_last_order_id


class AuditFailedError(ServiceError):
    status, detail = 502, "cannot audit: the payment stub does not answer"


class SettlementFailedError(ServiceError):
    status, detail = 502, "cannot settle: the payment stub does not answer"


class SettleRequest(BaseModel):
    after_order: BigInt = 0


def add_audit_routes(
    router: APIRouter, database: Database, auditor: Auditor, cleanup: OrderCleanup
) -> None:
    @router.get("/lab/mark")
    async def get_order_mark() -> Response:
        """Return the last order id issued, for use as `after_order`."""
        async with database.acquire_connection() as connection:
            return JSONResponse({"last_order": await get_last_order_id(connection)})

    @router.get("/lab/audit")
    async def run_audit(after_order: BigInt = 0) -> Response:
        try:
            return JSONResponse(await auditor.run_audit(after_order))
        except PaymentError:
            raise AuditFailedError from None

    @router.post("/lab/settle")
    async def settle_orders(body: SettleRequest) -> Response:
        """Settle pending orders, refund surplus charges and delete dead letters; return counts."""
        try:
            return JSONResponse(await cleanup.settle_orders(body.after_order))
        except PaymentError:
            raise SettlementFailedError from None

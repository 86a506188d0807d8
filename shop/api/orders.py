"""Placing an order, and reading past orders."""

from typing import Annotated

from fastapi import APIRouter, Depends, Header, Response

from servicekit.config.live_knobs import LiveKnobs
from servicekit.http.responses import JSONResponse
from shop.api import schemas
from shop.api.admission import AdmissionControl
from shop.api.authentication import SessionAuthenticator
from shop.api.input_types import BigInt
from shop.checkout.service import CheckoutService
from shop.knobs import ShopKnobs
from shop.storage.order_history import OrderHistory


def create_checkout_router(
    admission: AdmissionControl, authenticator: SessionAuthenticator, checkout: CheckoutService
) -> APIRouter:
    router = admission.create_router("orders", priority="checkout")

    @router.post(
        "/orders",
        status_code=201,
        response_model=schemas.PlacedOrder,
        responses={
            202: {"model": schemas.PlacedOrder, "description": "Accepted; the order is pending"},
            502: {"model": schemas.ErrorResponse, "description": "Payment failed"},
            504: {"model": schemas.ErrorResponse, "description": "Payment timed out"},
        },
    )
    async def place_order(
        user_id: Annotated[int, Depends(authenticator)],
        idempotency_key: Annotated[str | None, Header(max_length=255)] = None,
    ) -> Response:
        order = await checkout.place_order(user_id, idempotency_key)
        return JSONResponse(
            {"id": order.id, "status": order.status, "total": order.total, "items": order.items},
            202 if order.status == "pending" else 201,
        )

    return router


def create_history_router(
    admission: AdmissionControl,
    authenticator: SessionAuthenticator,
    knobs: LiveKnobs[ShopKnobs],
    history: OrderHistory,
) -> APIRouter:
    router = admission.create_router("orders", priority="catalogue")

    @router.get("/orders", response_model=list[schemas.StoredOrder])
    async def list_orders(user_id: Annotated[int, Depends(authenticator)]) -> Response:
        use_n_plus_one = knobs.request_snapshot.bug_n_plus_one
        return JSONResponse(
            await history.list_recent_orders(user_id, use_n_plus_one=use_n_plus_one)
        )

    @router.get("/orders/{id}", response_model=schemas.StoredOrder)
    async def get_order(user_id: Annotated[int, Depends(authenticator)], id: BigInt) -> Response:
        return JSONResponse(await history.get_order(user_id, id))

    return router

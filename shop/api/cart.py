"""The buyer's cart."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Response
from pydantic import BaseModel, Field, field_validator

from servicekit.http.responses import JSONResponse
from shop.api import schemas
from shop.api.admission import AdmissionControl
from shop.api.authentication import SessionAuthenticator
from shop.api.input_types import BIGINT_LIMIT, BigInt
from shop.domain.errors import ProductNotFoundError
from shop.domain.orders import Quantities, build_lines, calculate_total
from shop.storage.carts import MAX_QUANTITY, CartRepository
from shop.storage.connection import Row
from shop.storage.products import ProductRepository


class CartItem(BaseModel):
    product_id: Annotated[int, Field(ge=1, lt=BIGINT_LIMIT)]
    qty: Annotated[int, Field(ge=1, le=MAX_QUANTITY)]

    @field_validator("*", mode="before")
    @classmethod
    def _reject_boolean(cls, value: object) -> object:
        if isinstance(value, bool):
            raise ValueError("must be a whole number")
        return value


def create_cart_router(
    admission: AdmissionControl,
    authenticator: SessionAuthenticator,
    carts: CartRepository,
    products: ProductRepository,
) -> APIRouter:
    router = admission.create_router("cart", priority="cart")

    @router.post("/cart/items", status_code=201, response_model=schemas.Cart)
    async def add_item(user_id: Annotated[int, Depends(authenticator)], item: CartItem) -> Response:
        quantities = await carts.get_quantities(user_id)
        # Read the database first, so that the cart is unchanged if that fails.
        rows = await products.find_products({*quantities, item.product_id})
        if all(row["id"] != item.product_id for row in rows):
            raise ProductNotFoundError
        quantities[item.product_id] = await carts.add_item(user_id, item.product_id, item.qty)
        return JSONResponse(_build_cart(rows, quantities), 201)

    @router.get("/cart", response_model=schemas.Cart)
    async def get_cart(user_id: Annotated[int, Depends(authenticator)]) -> Response:
        quantities = await carts.get_quantities(user_id)
        return JSONResponse(_build_cart(await products.find_products(quantities), quantities))

    @router.delete("/cart/items/{product_id}", status_code=204)
    async def remove_item(
        user_id: Annotated[int, Depends(authenticator)], product_id: BigInt
    ) -> Response:
        await carts.remove_item(user_id, product_id)
        return Response(status_code=204)

    return router


def _build_cart(products: list[Row], quantities: Quantities) -> dict[str, Any]:
    lines = build_lines(products, quantities)
    return {"items": lines, "total": calculate_total(lines)}

"""The response models that /docs shows.

Routes return a ready `JSONResponse`, which skips FastAPI's validation and second encoding pass. A
test checks that the responses match these models. Money is a JSON number, exact to the cent.
"""

from datetime import datetime

from pydantic import BaseModel, Field

from shop.domain.orders import OrderStatus


class ErrorResponse(BaseModel):
    detail: str


class User(BaseModel):
    id: int
    email: str


class Session(BaseModel):
    token: str
    expires_in: int = Field(description="Seconds.")


class Category(BaseModel):
    id: int
    name: str


class Product(BaseModel):
    id: int
    name: str
    price: float
    category_id: int
    stock: int


class ProductCard(Product):
    stale: bool = Field(False, description="Present only when an expired copy is served.")


class ProductPage(BaseModel):
    items: list[Product]
    page: int
    size: int
    total: int


class LineItem(BaseModel):
    product_id: int
    name: str
    price: float
    qty: int


class Cart(BaseModel):
    items: list[LineItem]
    total: float


class PlacedOrder(BaseModel):
    id: int
    status: OrderStatus
    total: float
    items: list[LineItem]


class StoredLineItem(LineItem):
    order_id: int


class StoredOrder(BaseModel):
    id: int
    status: OrderStatus
    total: float
    created_at: datetime
    items: list[StoredLineItem]

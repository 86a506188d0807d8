"""An order, its lines and their total."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, TypedDict

OrderStatus = Literal["pending", "paid", "failed"]
Quantities = dict[int, int]  # product id -> quantity


class OrderLine(TypedDict):
    product_id: int
    name: str
    price: Decimal
    qty: int


@dataclass(frozen=True)
class Order:
    id: int
    user_id: int
    status: OrderStatus
    total: Decimal
    items: list[OrderLine]

    @property
    def product_quantities(self) -> Quantities:
        return {line["product_id"]: line["qty"] for line in self.items}


def build_lines(products: Iterable[Mapping[str, Any]], quantities: Quantities) -> list[OrderLine]:
    """Return one line for each of `products`, at the product's current price."""
    return [
        {
            "product_id": product["id"],
            "name": product["name"],
            "price": product["price"],
            "qty": quantities[product["id"]],
        }
        for product in products
    ]


def calculate_total(lines: Iterable[OrderLine]) -> Decimal:
    return sum(line["price"] * line["qty"] for line in lines) or Decimal(0)

"""A request to charge a buyer, and a charge as the provider's ledger records it."""

from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from shop.domain.orders import Order


@dataclass(frozen=True)
class ChargeRequest:
    order_id: int
    amount: Decimal
    shard: int
    idempotency_key: str | None


class LedgerCharge(NamedTuple):
    id: int
    order_id: int
    amount: Decimal
    is_refunded: bool = False


def build_charge(order: Order, shard: int, *, is_idempotent: bool) -> ChargeRequest:
    key = f"order-{order.id}" if is_idempotent else None
    return ChargeRequest(order.id, order.total, shard, key)

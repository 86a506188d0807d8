"""Buyer classes. The class depends on the user id only, never on the content of a request."""

from typing import Literal, get_args

BuyerClass = Literal["regular", "vip", "background"]
BUYER_CLASSES: tuple[BuyerClass, ...] = get_args(BuyerClass)

SEEDED_USER_IDS = range(1, 1001)
VIP_USER_IDS = range(901, 951)
BACKGROUND_USER_IDS = range(951, 1001)


def get_buyer_class(user_id: int) -> BuyerClass:
    if user_id in VIP_USER_IDS:
        return "vip"
    return "background" if user_id in BACKGROUND_USER_IDS else "regular"

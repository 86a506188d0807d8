"""Actions on the knobs and the shop's data."""

import asyncio
from functools import partial
from typing import Annotated

from pydantic import Field

from stand.engine.actions.kind import ActionContext, ActionKind, Flag
from stand.engine.environment import SHOP_ACTIONS
from stand.knobs import KnobValues
from stand.load.stream import PRODUCTS, StrictModel


class PriceChange(StrictModel):
    product_id: int = Field(ge=1, le=PRODUCTS)
    price: float = Field(gt=0)


async def _set_knobs(context: ActionContext, values: KnobValues) -> None:
    await context.environment.set_knobs(context.environment.knobs.parse_values(values))


async def _set_price(context: ActionContext, change: PriceChange) -> None:
    await context.environment.set_price(change.product_id, change.price)


async def _run_shop_action(name: str, context: ActionContext, _: Flag) -> None:
    await context.environment.run_shop_action(name)
    if name == "flush_redis" and context.traffic and context.traffic.sessions.tokens:
        await context.traffic.sessions.issue_tokens()


async def _wait_seconds(_: ActionContext, seconds: float) -> None:
    await asyncio.sleep(seconds)


ACTIONS = {
    "set": ActionKind(KnobValues, _set_knobs, get_knob_values=dict),
    "price": ActionKind(PriceChange, _set_price),
    **{name: ActionKind(Flag, partial(_run_shop_action, name)) for name in SHOP_ACTIONS},
    "wait": ActionKind(Annotated[float, Field(gt=0, le=60)], _wait_seconds),
}

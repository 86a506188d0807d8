"""Which failures may have charged the buyer. A proxy can respond in the provider's place."""

from contextlib import aclosing
from decimal import Decimal
from unittest.mock import AsyncMock

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from shop.domain.charges import ChargeRequest
from shop.payments.client import PaymentClient
from shop.payments.errors import PaymentError


async def get_charge_error(url):
    async with aclosing(PaymentClient(url, url, "", AsyncMock(return_value="lab"))) as client:
        with pytest.raises(PaymentError) as raised:
            await client.send_charge(
                ChargeRequest(1, Decimal(137), 1, None),
                timeout_seconds=30,
                propagate_deadline=False,
                upstream="sidecar",
            )
    return raised.value


@pytest.mark.parametrize(
    ("status", "is_outcome_unknown", "is_transient"),
    [
        (200, True, True),
        (502, True, True),
        (504, True, True),
        (500, False, True),
        (429, False, True),
        (402, False, False),
        (409, False, False),
    ],
)
async def test_an_empty_response_is_classified_by_status(status, is_outcome_unknown, is_transient):
    async def send_empty_response(_):
        return web.Response(status=status)

    async with RawTestServer(send_empty_response) as proxy:
        error = await get_charge_error(str(proxy.make_url("")))
    assert (error.is_outcome_unknown, error.is_transient) == (is_outcome_unknown, is_transient)


async def test_a_disconnect_after_the_request_may_have_charged_but_a_refused_connection_has_not():
    async def close_connection(request):
        await request.read()
        request.transport.close()
        return web.Response()

    async with RawTestServer(close_connection) as proxy:
        url = str(proxy.make_url(""))
        assert (await get_charge_error(url)).is_outcome_unknown
    assert not (await get_charge_error(url)).is_outcome_unknown

"""Make a request through the Kubernetes tunnel fail as it would inside the cluster."""

import errno

import aiohttp

from stand.i18n import _
from stand.load.shortfalls import ShortfallMonitor
from stand.load.visit import RequestNotSentError
from stand.runtime.kubernetes.tunnel import Tunnel


def create_middleware(tunnel: Tunnel, monitor: ShortfallMonitor) -> aiohttp.ClientMiddlewareType:
    async def translate_errors(
        request: aiohttp.ClientRequest, send_request: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        failure_count = tunnel.failure_count
        try:
            return await send_request(request)
        except aiohttp.ClientError as error:
            if tunnel.failure_count > failure_count:  # it says nothing about the shop
                monitor.unsent_requests[_("the connection to the cluster was lost")] += 1
                raise RequestNotSentError from error
            # The tunnel reports a refused connection with a reset. aiohttp would retry a GET after
            # a reset, which it does not do after a refusal, and that could hide the failure.
            if isinstance(error, aiohttp.ClientOSError) and error.errno == errno.ECONNRESET:
                raise aiohttp.ClientConnectionError from error
            raise

    return translate_errors

"""Import aiohttp without its CA bundles, and load one only for the first https request.

aiohttp loads the bundle twice on import, which takes 0.1 s and 1.6 MiB in each process, and the
stand's own services use plain HTTP. Import `aiohttp` from here, and connect with `TlsConnector`.
"""

import os
import ssl
from functools import cache
from typing import Any

from servicekit.optional_imports import override_variable

with override_variable("SSL_CERT_FILE", os.devnull):
    import aiohttp

__all__ = ["TlsConnector", "aiohttp"]


class TlsConnector(aiohttp.TCPConnector):
    async def connect(
        self, req: aiohttp.ClientRequest, *arguments: Any, **options: Any
    ) -> aiohttp.connector.Connection:
        if req.is_ssl():
            self._ssl = _load_ssl_context()
        return await super().connect(req, *arguments, **options)


@cache
def _load_ssl_context() -> ssl.SSLContext:
    return ssl.create_default_context()

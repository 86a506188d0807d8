"""Traefik's dynamic configuration, built from the knobs. Traefik polls it from /admin/gateway.

It defines two proxies: the gateway in front of the shop, and the sidecar in front of payment. Only
the paths listed here are forwarded, so admin routes and metrics are not.
"""

import hashlib
import math
import secrets
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from servicekit.config.shared_file import SharedFile
from servicekit.http.auth import compare_secrets
from servicekit.provider import ENDPOINT_PREFIXES
from shop.knobs import ShopKnobs
from shop.rollout.state import StatusFile
from shop.settings import ShopSettings

KEY_HEADER = "x-gateway-key"
PUBLIC_PATHS = ("/healthz", "/health", "/readyz", "/docs", "/openapi.json")


class Gateway:
    def __init__(self, settings: ShopSettings, rollout_status: StatusFile) -> None:
        self._settings, self._rollout_status = settings, rollout_status
        # On a laptop every peer is 127.0.0.1, so the gateway authenticates with a key instead.
        with SharedFile(settings.get_run_file("gateway.json")).edit_document() as document:
            self._key: str = document.setdefault("key", secrets.token_hex(16))

    def get_client_address(self, peer_address: str, headers: Mapping[str, str]) -> str:
        """Trust X-Forwarded-For only from the gateway, and only the entry that it appended."""
        if KEY_HEADER in headers and compare_secrets(headers[KEY_HEADER], self._key):
            return headers.get("x-forwarded-for", peer_address).rpartition(",")[2].strip()
        return peer_address

    def build_configuration(self, knobs: ShopKnobs) -> dict[str, Any]:
        middlewares: dict[str, Any] = {"headers": {"customRequestHeaders": {KEY_HEADER: self._key}}}
        if limit := knobs.gateway_rate_limit:
            middlewares["rateLimit"] = {"average": limit, "burst": limit}
        gateway = _build_proxy(
            name="gateway",
            rule=" || ".join(["PathPrefix(`/api/`)", *(f"Path(`{p}`)" for p in PUBLIC_PATHS)]),
            upstream_url=self._settings.shop_url,
            timeout_seconds=knobs.gateway_timeout,
            middlewares=middlewares | _build_retry_middleware(knobs.gateway_retries),
        )
        self._add_canary(gateway)
        sidecar = _build_proxy(
            name="sidecar",
            rule=" || ".join(f"Path(`{prefix}/pay`)" for prefix in ENDPOINT_PREFIXES.values()),
            upstream_url=self._settings.payment_url,
            timeout_seconds=knobs.sidecar_timeout,
            middlewares=_build_retry_middleware(knobs.sidecar_retries),
        )
        http = {section: gateway[section] | sidecar[section] for section in gateway}
        # Traefik responds at this path only after it has applied exactly this configuration.
        version = hashlib.sha256(repr(http).encode()).hexdigest()[:16]
        http["routers"]["applied"] = {
            "entryPoints": ["metrics"],
            "rule": f"Path(`/applied/{version}`)",
            "service": "ping@internal",
        }
        return {"http": http}

    def _add_canary(self, gateway: dict[str, Any]) -> None:
        """If there is a canary, route to a weighted round robin of it and the stable service."""
        status = self._rollout_status.read_status()
        canary, port = status["current"]["canary"], status["canary_port"]
        if not (canary and canary["percent"] and port):
            return
        host = urlsplit(self._settings.shop_url).hostname if self._settings.listen_addr else None
        servers = [{"url": f"http://{self._settings.canary_host or host or '127.0.0.1'}:{port}"}]
        weights = [
            {"name": "gateway", "weight": 100 - canary["percent"]},
            {"name": "canary", "weight": canary["percent"]},
        ]
        services = gateway["services"]
        services["canary"] = {
            "loadBalancer": services["gateway"]["loadBalancer"] | {"servers": servers}
        }
        services["split"] = {"weighted": {"services": weights}}
        gateway["routers"]["gateway"]["service"] = "split"


def _build_retry_middleware(retry_count: int) -> dict[str, Any]:
    if not retry_count:
        return {}
    return {
        "retry": {
            "attempts": retry_count + 1,
            # By default Traefik retries neither a status code nor a POST.
            "status": ["500-599"],
            "retryNonIdempotentMethod": True,
            # In 3.7.1 that kind of retry races with a fast 5xx, and the caller gets an empty 200.
            # A refused connection is a 502, so it is still retried.
            "disableRetryOnNetworkError": True,
        }
    }


def _build_proxy(
    *, name: str, rule: str, upstream_url: str, timeout_seconds: float, middlewares: dict[str, Any]
) -> dict[str, dict[str, Any]]:
    middlewares_by_name = {
        f"{name}-{kind.lower()}": {kind: options} for kind, options in middlewares.items()
    }
    router = {"entryPoints": [name], "rule": rule, "service": name}
    if middlewares_by_name:
        router["middlewares"] = list(middlewares_by_name)
    load_balancer = {
        "servers": [{"url": upstream_url}],
        "serversTransport": name,
        # Traefik flushes a response whose body is 100 ms late, even one that it is about to retry.
        # A flush before the status is written sends "200 OK": a failed payment would look paid.
        "responseForwarding": {"flushInterval": "1h"},
    }
    timeouts = {"responseHeaderTimeout": f"{math.ceil(timeout_seconds * 1000)}ms"}
    return {
        "routers": {name: router},
        "middlewares": middlewares_by_name,
        "services": {name: {"loadBalancer": load_balancer}},
        "serversTransports": {name: {"forwardingTimeouts": timeouts}},
    }

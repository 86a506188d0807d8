"""A real local stand for a test, with clients and queries for its signals."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import asyncpg
import httpx
import redis
from prometheus_client.parser import text_string_to_metric_families

from stand.engine.idle import IN_PROGRESS_GAUGES
from stand.envfile import write_env
from stand.folder import PORTS, Folder, get_port_variable
from stand.runtime.compose_config import VARIABLE
from stand.runtime.local import REQUIRED_SERVICES, LocalRuntime
from stand.runtime.programs import get_cache_directory
from stand.runtime.services import SERVICES
from tests.support.ports import reserve_ports
from tests.support.spelling import LogLine, check_spelling
from tests.support.telemetry import Telemetry
from tests.support.waiting import wait_until

ROOT = Path(__file__).resolve().parents[2]
DEFAULT_SERVICES = (*REQUIRED_SERVICES, "worker")
STAND_VARIABLES = {match[0] for match in VARIABLE.findall((ROOT / "compose.yaml").read_text())}
STAND_VARIABLES |= {*map(get_port_variable, PORTS), "STAND_NAMESPACE"}
EXPORTER_VARIABLES = ("LOKI_URL", "OTEL_EXPORTER_OTLP_ENDPOINT", "TELEMETRY_URL")
# Other log fields have arbitrary values, such as ids.
ENUMERATED_LOG_FIELDS = {"msg", "level", "route"}


class Client(httpx.Client):
    def __init__(self, url, token="", **options):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # No keep-alive: a restarted service would leave a closed connection in the pool.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        options = {"timeout": 60, "verify": False, "trust_env": False, **options}
        super().__init__(base_url=url, headers=headers, limits=limits, **options)


class Buyer(Client):
    user_id: int
    token: str

    def add_item(self, product_id=1, qty=1):
        return self.post("/api/cart/items", json={"product_id": product_id, "qty": qty})

    def place_order(self, product_id=1, qty=1, **request):
        """Put a product in the cart and check out."""
        self.add_item(product_id, qty).raise_for_status()
        return self.post("/api/orders", **request)

    def get_cart(self):
        items = self.get("/api/cart").raise_for_status().json()["items"]
        return {item["product_id"]: item["qty"] for item in items}


class BaseStand:
    """Uses a stand of any runtime. `shop` and `payment` are HTTP clients with the admin token."""

    def __init__(self, folder):
        self.folder, self.get_url = folder, folder.get_url
        self.shop, self.payment = self.get_client("shop"), self.get_client("payment")

    def get_client(self, service):
        return Client(self.get_url(service), self.folder.admin_token)

    def run_command(self, *command, check=True, timeout=240, stdin="", **variables):
        """Run a program as a student would, pointed at this stand."""
        result = subprocess.run(
            list(map(str, command)),
            env={**self.folder.environ, **{key: str(value) for key, value in variables.items()}},
            cwd=ROOT,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def run_cli(self, *arguments, **options):
        """`stand.run_cli("restart", "shop", PAYMENT_TIMEOUT=1)`"""
        return self.run_command(sys.executable, "-m", "stand", *arguments, **options)

    def log_in_buyer(self, user_id=1):
        """A seeded buyer, logged in."""
        response = self.shop.post("/admin/lab/sessions", json={"first": user_id, "count": 1})
        token = response.raise_for_status().json()[0]["token"]
        buyer = Buyer(self.get_url("shop"), token)
        buyer.user_id, buyer.token = user_id, token
        return buyer

    def get_samples(self, service="shop"):
        text = self.get_client(service).get("/metrics").raise_for_status().text
        return [
            sample for family in text_string_to_metric_families(text) for sample in family.samples
        ]

    def get_metric(self, name, service="shop", **labels):
        """The sum of the series with these labels. An unknown name or label fails the test."""
        samples = [sample for sample in self.get_samples(service) if sample.name == name]
        assert samples, f"{service} exports no {name}"
        for key, value in labels.items():
            assert key in samples[0].labels, f"{name} has no label {key!r}: {samples[0].labels}"
            check_spelling(f"{key} label", str(value), {sample.labels[key] for sample in samples})
        return _sum_samples(samples, name, labels)

    def query_prometheus(self, query):
        response = self.get_client("prometheus").post("/api/v1/query", data={"query": query})
        assert response.status_code == 200, response.text
        return response.json()["data"]["result"]


class Stand(BaseStand):
    """A local stand. `runtime` kills, pauses and starts services, `telemetry` holds the exported
    spans and log lines, `redis` is a client.
    """

    def __init__(self, folder, telemetry, extras):
        super().__init__(folder)
        self.telemetry, self.extras = telemetry, extras
        self.runtime = LocalRuntime(folder)
        self.redis = redis.Redis.from_url(
            f"redis://{folder.get_address('redis')}", decode_responses=True
        )
        self.database_url = f"postgresql://shop:shop@{folder.get_address('postgres')}/shop"
        self._baseline, self._log_start, self._started_at = {}, {}, ""
        self.ignored_knob = None  # see knob_tests.py

    def get_service_environment(self):
        """Variables that connect an extra service process to this stand and to no default port."""
        return self.folder.environ | {
            "DATABASE_URL": self.database_url,
            "REDIS_URL": f"redis://{self.folder.get_address('redis')}",
            "SHOP_URL": self.get_url("shop"),
            "PAYMENT_URL": self.get_url("payment"),
            "SIDECAR_URL": self.get_url("sidecar"),
            **dict.fromkeys(EXPORTER_VARIABLES, self.telemetry.url),
        }

    def start(self):
        without = [name for name in SERVICES if name not in (*DEFAULT_SERVICES, *self.extras)]
        self.runtime.start_stand(without, gateway="gateway" in self.extras)

    def start_recording(self):
        """Make counter increases, logs and telemetry cover only what happens from now on."""
        self._env_text = self.folder.env_file.read_bytes()
        pids = self.runtime.supervisor.get_pids()
        self._baseline = {
            (name, pids[name]): self.get_samples(name) for name in ("shop", "payment")
        }
        self._log_start = {
            name: launcher.get_log_size() for name, launcher in self.runtime.launchers.items()
        }
        self._started_at = datetime.now(UTC).isoformat(timespec="milliseconds")
        self.telemetry.clear()

    def reset(self):
        self.folder.env_file.write_bytes(self._env_text)
        self.start()
        for service in (self.payment, self.shop):
            service.put("/admin/lab/hidden", json={}).raise_for_status()
            service.delete("/admin/config").raise_for_status()
        # A request continues after its client timed out, and the next test would count it.
        for name in ("shop", "payment"):
            wait_until(lambda name=name: not self.get_metric(IN_PROGRESS_GAUGES[name], name), 90)
        self.shop.post("/admin/breaker/reset").raise_for_status()
        self.shop.delete("/admin/lab/journal").raise_for_status()
        self.redis.flushall()

    def set_knobs(self, **knobs):
        """Change live knobs, each at the service that has it."""
        knobs.pop(self.ignored_knob, None)
        payment_keys = knobs.keys() & self.payment.get("/admin/config").json().keys()
        for client, keys in (
            (self.payment, payment_keys),
            (self.shop, knobs.keys() - payment_keys),
        ):
            if keys:
                response = client.post(
                    "/admin/config", json={key: knobs[key] for key in sorted(keys)}
                )
                assert response.status_code == 200, response.text

    def get_counter_increase(self, name, service="shop", **labels):
        """A counter's increase since the test started, or since its service last started."""
        before = self._baseline.get((service, self.runtime.supervisor.get_pids()[service]), [])
        return self.get_metric(name, service, **labels) - _sum_samples(before, name, labels)

    def run_sql(self, query, *arguments):
        async def fetch():
            connection = await asyncpg.connect(self.database_url)
            try:
                return await connection.fetch(query, *arguments)
            finally:
                await connection.close()

        with ThreadPoolExecutor() as thread:  # the test may be async itself
            return thread.submit(asyncio.run, fetch()).result()

    def get_output(self, service="shop"):
        """What the service has printed since the test started, in whole lines."""
        written = self.runtime.launchers[service].log_file.read_bytes()
        start = self._log_start.get(service, 0)
        return written[start if start <= len(written) else 0 : written.rfind(b"\n") + 1].decode()

    def get_logs(self, service="shop", **fields):
        """Its JSON lines that have these fields: `get_logs(status=504)`."""
        lines = [
            LogLine(json.loads(line))
            for line in self.get_output(service).split("\n")
            if line[:1] == "{"
        ]
        # A line from before the test can still be in the supervisor's pipe when it begins.
        recent = [line for line in lines if line["ts"] >= self._started_at]
        for field, value in fields.items():
            check_spelling("log field", field, {key for line in recent for key in line})
            if field in ENUMERATED_LOG_FIELDS:
                check_spelling(field, value, {line.get(field) for line in recent})
        return [line for line in recent if fields.items() <= line.items()]


def _sum_samples(samples, name, labels):
    expected = {key: str(value) for key, value in labels.items()}.items()
    return sum(
        sample.value
        for sample in samples
        if sample.name == name and expected <= sample.labels.items()
    )


def build_environment(path):
    """The shell of a user whose stand directory is `path`."""
    environ = {key: value for key, value in os.environ.items() if key not in STAND_VARIABLES}
    environ |= {"STAND_DIR": str(path), "STAND_DATA": str(path / "data"), "COLUMNS": "120"}
    environ |= {"STAND_PYTHON": sys.executable, "STAND_CACHE": str(get_cache_directory())}
    return environ


@contextmanager
def create_stand(*extras, **variables):
    """Yield a stand with its own directory and ports, not started. `extras` are more services."""
    with ExitStack() as cleanup:
        # Not tmp_path: it is too long for a Unix socket, and other users cannot read it.
        path = Path(cleanup.enter_context(tempfile.TemporaryDirectory(None, "stand-", "/tmp")))
        path.chmod(0o755)
        telemetry = cleanup.enter_context(Telemetry())
        ports = cleanup.enter_context(reserve_ports())
        settings = dict(zip(map(get_port_variable, PORTS), ports, strict=False))
        # The embedded store gets only what Loki and Tempo do not accept.
        if not {"loki", "telemetry"} & set(extras):
            settings["LOKI_URL"] = telemetry.url
        if not {"tempo", "telemetry"} & set(extras):
            settings["OTEL_EXPORTER_OTLP_ENDPOINT"] = telemetry.url
        write_env(path / ".env", [f"{k}='{v}'" for k, v in (settings | variables).items()])
        stand = Stand(Folder(path, build_environment(path)), telemetry, extras)
        cleanup.callback(stand.runtime.stop_stand, wipe=True)
        yield stand


@contextmanager
def run_stand(*extras, **variables):
    with create_stand(*extras, **variables) as stand:
        stand.start()
        stand.start_recording()
        yield stand

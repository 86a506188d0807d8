import asyncio
import json
import signal
from collections import Counter
from contextlib import asynccontextmanager

import aiohttp
import psutil
import pytest

from servicekit.polling import wait_until as wait_until_async
from shop.rollout.catalog import list_versions
from stand.errors import StandError
from stand.release import rollout
from stand.release.models import ReleaseState
from stand.runtime.processes import has_exited
from tests.support import wait_until

HEADER = "X-Shop-Version"


def get_version(stand):
    return stand.shop.get("/healthz").headers[HEADER]


def get_master(stand):
    return psutil.Process(stand.runtime.supervisor.get_pids()["shop"])


@asynccontextmanager
async def run_buyers(stand, service):
    """Each buyer has one keep-alive connection, and sends only POSTs, which nothing retries."""
    versions, stopped = Counter(), asyncio.Event()

    async def run_buyer(user_id, token):
        headers = {"Authorization": f"Bearer {token}"}
        async with aiohttp.ClientSession(stand.get_url(service), headers=headers) as session:

            async def post(path, body=None):
                async with session.post(path, json=body) as response:
                    assert response.status == 201, await response.text()
                    versions[response.headers[HEADER]] += 1
                    return await response.json()

            while not stopped.is_set():
                for _ in range(3):
                    await post("/api/cart/items", {"product_id": user_id, "qty": 1})
                    await asyncio.sleep(0.02 * user_id)
                assert [item["qty"] for item in (await post("/api/orders"))["items"]] == [3]

    sessions = stand.shop.post("/admin/lab/sessions", json={"count": 4}).json()
    async with asyncio.TaskGroup() as tasks:
        for session in sessions:
            tasks.create_task(run_buyer(**session))
        yield versions
        stopped.set()


async def wait_for_responses(versions, count):
    versions.clear()
    assert await wait_until_async(lambda: versions.total() >= count, timeout=60)
    return +versions


@pytest.mark.slow
@pytest.mark.parametrize("worker_count", [1, pytest.param(2, marks=pytest.mark.long)])
async def test_rollouts_under_load_lose_no_request_and_no_cart(stand, client, worker_count):
    if worker_count > 1:
        stand.run_cli("restart", "shop", WEB_CONCURRENCY=worker_count)
    stand.set_knobs(delay_ms=300)  # so that an order is in flight at each switch
    async with run_buyers(stand, "shop") as versions:
        await rollout.deploy_release(client, "1.1.0")
        assert (await wait_for_responses(versions, 20))["1.1.0"] >= 20 - 4  # 4 were in flight
        await rollout.roll_back(client)
        assert (await wait_for_responses(versions, 20))["1.0.0"] >= 20 - 4
    wait_until(lambda: len(get_master(stand).children()) == worker_count)
    assert stand.get_logs(level="INFO")
    assert [line for line in stand.get_logs() if line["level"] == "ERROR"] == []


@pytest.mark.slow
async def test_a_canary_gets_its_share_and_leaves_without_losing_a_request(stand, client):
    stand.runtime.start_services("gateway")
    async with run_buyers(stand, "gateway") as versions:
        await rollout.deploy_release(client, "1.1.0", canary_percent=25)
        counts = await wait_for_responses(versions, 80)
        assert counts["1.1.0"] / counts.total() == pytest.approx(0.25, abs=0.07)
        assert 'shop_build_info{version="1.1.0"} 1' in stand.shop.get("/metrics/canary").text
        assert get_version(stand) == "1.0.0"
        with pytest.raises(StandError, match=r"canary 1\.1\.0 is running"):
            await rollout.deploy_release(client, "1.1.1")

        assert await rollout.promote_canary(client) == ReleaseState(
            stable="1.1.0", previous=["1.0.0"]
        )
        await rollout.deploy_release(client, "1.1.1", canary_percent=50)
        assert (await wait_for_responses(versions, 20))["1.1.1"]
        assert (await rollout.roll_back(client)).describe_versions() == "1.1.0"
        assert (await wait_for_responses(versions, 20))["1.1.0"] >= 20 - 4
    assert stand.shop.get("/metrics/canary").text == ""
    wait_until(lambda: len(get_master(stand).children()) == 1)


@pytest.mark.slow
async def test_a_release_takes_over_connections_knobs_and_telemetry(stand, client):
    stand.set_knobs(cache_ttl=7)
    host, port = stand.folder.get_address("shop").split(":")
    reader, writer = await asyncio.open_connection(host, port)

    async def send_request():
        writer.write(b"HEAD /healthz HTTP/1.1\r\nHost: shop\r\n\r\n")
        return (await reader.readuntil(b"\r\n\r\n")).decode().lower()

    assert "x-shop-version: 1.0.0" in await send_request()
    stand.run_cli("release", "deploy", "1.2.1")
    assert "x-shop-version: 1.2.1" in await send_request()
    writer.close()

    assert stand.shop.get("/admin/config").json()["cache_ttl"] == 7
    assert stand.shop.get("/api/products/1").json()["currency"] == "RUB"
    assert stand.shop.get("/api/products/3").status_code == 500
    assert stand.get_metric("shop_build_info", version="1.2.1") == 1
    [line] = wait_until(lambda: [line for line in stand.get_logs() if line.get("status") == 500])
    assert line["version"] == "1.2.1"
    assert "percent = VAT_PERCENT_BY_CATEGORY[category_id]" in line["exception"]
    status = json.loads(stand.run_cli("release", "status", "--json").stdout)
    assert status == {"stable": "1.2.1", "previous": ["1.0.0"], "canary": None, "target": None}


@pytest.mark.slow
async def test_a_release_survives_a_kill_of_the_master_and_a_recreation(stand, client):
    await rollout.deploy_release(client, "1.1.0")
    master = get_master(stand)
    workers = master.children()
    master.send_signal(signal.SIGKILL)
    wait_until(lambda: all(map(has_exited, workers)))
    stand.runtime.recreate_service("shop")
    assert get_version(stand) == "1.1.0"


@pytest.mark.slow
async def test_a_release_that_does_not_start_leaves_the_old_one_serving(stand, client):
    master = get_master(stand)
    wait_until(lambda: len(master.children()) == 1)  # an earlier test's worker may be draining
    [old_worker] = master.children()
    deployment = asyncio.create_task(rollout.deploy_release(client, "1.1.0"))
    [new_worker] = await wait_until_async(
        lambda: set(master.children()) - {old_worker}, timeout=60, interval=0.01
    )
    new_worker.kill()
    with pytest.raises(StandError, match=r"release 1\.1\.0 did not start"):
        await deployment
    assert await rollout.get_state(client) == ReleaseState()
    assert master.children() == [old_worker]


def test_list_and_diff(stand):
    releases = json.loads(stand.run_cli("release", "list", "--json").stdout)
    assert [release["version"] for release in releases] == list_versions()
    assert [release["version"] for release in releases if release["role"]] == ["1.0.0"]
    diff = stand.run_cli("release", "diff", "1.5.1").stdout
    assert "+            return bcrypt.checkpw(" in diff
    assert "in_stock" not in diff
    assert "in_stock" in stand.run_cli("release", "diff", "1.0.0", "1.5.1").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("deploy ../1.0.0", "there is no release '../1.0.0'"),
        ("deploy 1.1.0 --auto", "--auto needs --canary"),
        ("deploy 1.1.0 --canary 100", "Invalid value for '--canary'"),
        ("promote", "no canary"),
        ("rollback", "nothing to roll back"),
    ],
)
def test_an_impossible_command_names_its_cause(stand, arguments, message):
    result = stand.run_cli("release", *arguments.split(), check=False)
    assert result.returncode == 2
    assert message in result.stderr


async def test_a_canary_without_the_gateway_is_rejected(client):
    with pytest.raises(rollout.GatewayStoppedError):
        await rollout.deploy_release(client, "1.1.0", canary_percent=10)


def test_a_rollout_based_on_an_outdated_status_is_rejected(stand):
    revision = stand.shop.get("/admin/rollout").json()["revision"]
    response = stand.shop.put("/admin/rollout", json={"revision": revision - 1, "stable": "1.1.0"})
    assert response.status_code == 409

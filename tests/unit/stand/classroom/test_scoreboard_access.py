import pytest
from aiohttp.test_utils import TestClient, TestServer

from stand.classroom.backends.local import LocalBackend
from stand.classroom.model import Classroom
from stand.classroom.scoreboard.server import create_app


async def request_page(store, public_host, path, headers):
    classroom = Classroom(public_host=public_host, scoreboard_key="key", admin_token="admin")
    with store.hold_lock():
        store.write_class(classroom)
    async with TestClient(TestServer(create_app(LocalBackend(store, classroom)))) as client:
        response = await client.get(path, headers=headers)
        return response.status, await response.text()


@pytest.mark.parametrize("path", ["/", "/standings"])
@pytest.mark.parametrize(
    ("public_host", "query", "headers", "expected_status"),
    [
        ("", "", {}, 200),
        ("", "", {"Host": "rebound.test"}, 403),
        ("", "", {"Origin": "http://other.test"}, 403),
        ("lab.test", "?key=key", {"Host": "lab.test"}, 200),
        ("lab.test", "", {}, 403),
        ("lab.test", "?key=admin", {}, 403),
        ("lab.test", "?key=%FF%D1%8F", {}, 403),
    ],
)
async def test_loopback_needs_a_loopback_host_and_the_network_needs_the_key(
    store, path, public_host, query, headers, expected_status
):
    status, _text = await request_page(store, public_host, path + query, headers)
    assert status == expected_status


async def test_the_language_link_overrides_the_browser_and_keeps_the_key(store):
    headers = {"Accept-Language": "ru-RU,en;q=0.5"}
    _status, russian = await request_page(store, "lab.test", "/?key=key", headers)
    assert "<h1>Табло</h1>" in russian
    assert 'href="/?key=key&amp;lang=en"' in russian
    _status, english = await request_page(store, "lab.test", "/?key=key&lang=en", headers)
    assert "<h1>Scoreboard</h1>" in english

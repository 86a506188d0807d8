"""The CA bundle is loaded late, and an https server is still verified against it."""

import os
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import ROOT

CLIENT_SCRIPT = """
import asyncio, sys
from servicekit.http.client import create_http_client

async def get_status():
    async with create_http_client() as client:
        return (await client.get(sys.argv[1])).status_code

print(asyncio.run(get_status()))
"""


class OkHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()


@pytest.fixture
def https_server(tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    options = "-x509 -nodes -newkey rsa:2048 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", "req", *options.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), OkHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever).start()
        yield f"https://127.0.0.1:{server.server_port}", str(certificate)
        server.shutdown()


def run_client(url, **variables):
    command = [sys.executable, "-c", CLIENT_SCRIPT, url]
    environment = os.environ | variables
    return subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True)


def test_only_a_server_in_the_ca_bundle_is_trusted(https_server):
    url, certificate = https_server
    assert run_client(url, SSL_CERT_FILE=certificate).stdout == "200\n"
    assert "CERTIFICATE_VERIFY_FAILED" in run_client(url).stderr

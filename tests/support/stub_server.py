"""The program of a stub image: `stub_server.py PORT:PATH...` returns 200 there and 404 elsewhere.

Like Loki, with a final `-health` it requests the first endpoint instead of serving it.
"""

import signal
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import urlopen

ENDPOINTS = [argument.split(":") for argument in sys.argv[1:] if argument[0].isdigit()]


class Handler(BaseHTTPRequestHandler):
    def send_status(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_known = [str(self.server.server_port), self.path] in ENDPOINTS
        self.send_response(200 if is_known else 404)
        self.send_header("Content-Type", "text/plain; version=0.0.4")
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_GET = do_POST = send_status


if __name__ == "__main__":
    if sys.argv[-1] == "-health":
        urlopen("http://127.0.0.1:{}{}".format(*ENDPOINTS[0])).close()
        sys.exit()
    for port in {int(port) for port, _ in ENDPOINTS}:
        server = ThreadingHTTPServer(("", port), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    signal.pause()

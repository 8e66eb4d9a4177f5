"""A webhook's far end, on loopback."""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: bytes
    status: int | None
    """What was answered. None for a lost reply."""

    @property
    def json(self):
        return json.loads(self.body)


class Receiver:
    """`requests` holds every request, refused ones too. While `down`, each is answered 503."""

    def __init__(self):
        self.requests = []
        self.down = False
        self._faults = deque()
        self._closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.receiver = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/hook"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def fail(self, status, times=1):
        """The reply echoes the request's path and token, as error pages do, and names somewhere to be redirected to."""
        self._faults += [(status, _answer)] * times

    def lose_reply(self, times=1):
        self._faults += [(None, lambda handler, status: None)] * times

    def drip(self):
        """The next reply's headers never end."""
        self._faults.append((None, lambda handler, status: self._forever(handler, b"HTTP/1.0 200 OK\r\nSlow: ")))

    def never_finish(self, status):
        """The next reply's body never ends."""
        head = f"HTTP/1.0 {status} Endless\r\nLocation: /moved\r\n\r\n".encode()
        self._faults.append((status, lambda handler, status: self._forever(handler, head)))

    def _forever(self, handler, head):
        handler.wfile.write(head)
        while not self._closed.wait(0.2):
            handler.wfile.write(b".")

    def _take(self, handler):
        body = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        status, reply = (503, _answer) if self.down else self._faults.popleft() if self._faults else (200, _answer)
        self.requests.append(Request(handler.command, handler.path, handler.headers, body, status))
        with suppress(ConnectionError):
            reply(handler, status)


def _answer(handler, status):
    handler.send_response(status)
    handler.send_header("Location", "/moved")
    handler.end_headers()
    handler.wfile.write(b"ok" if status < 300 else f"{handler.path} {handler.headers['Authorization']}".encode())


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.receiver._take(self)

    def do_GET(self):
        self.server.receiver._take(self)

    def log_message(self, *args):
        pass

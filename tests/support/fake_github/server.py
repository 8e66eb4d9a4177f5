"""HTTP on a loopback port, quick to start and to stop."""

import json
import socket
import socketserver
import sys
import threading
import traceback
from contextlib import suppress
from http.server import BaseHTTPRequestHandler


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # Or each reply on a kept connection waits 40 ms for an ACK.

    def exchange(self):
        length = int(self.headers.get("Content-Length", 0))
        sent = self.rfile.read(length)
        reply = self.server.respond(self.command, self.path, self.headers, sent) if len(sent) == length else None
        if reply is None:
            self.close_connection = True
            return
        content, headers = reply.body, reply.headers
        if content is None:
            content = b""
        elif not isinstance(content, bytes):
            content = json.dumps(content).encode()
            headers = {"Content-Type": "application/json; charset=utf-8"} | headers
        self.send_response_only(reply.status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PATCH = do_PUT = do_DELETE = exchange  # noqa: N815

    def log_message(self, *args):
        pass


class Server(socketserver.ThreadingTCPServer):
    """Answers with `respond(method, target, headers, content)`: a Reply, or None to drop the connection."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, respond, report_crash):
        super().__init__(("127.0.0.1", 0), Handler)
        self.respond = respond
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self._report_crash = report_crash
        self._connections = set()
        self._stopping = False
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def _accept(self):
        # serve_forever would notice a stop only at its next poll.
        while not self._stopping:
            self.handle_request()

    def process_request(self, connection, address):
        self._connections.add(connection)
        super().process_request(connection, address)

    def close_request(self, connection):
        self._connections.discard(connection)
        super().close_request(connection)

    def handle_error(self, connection, address):
        if not isinstance(sys.exception(), ConnectionError):  # Tests kill clients on purpose.
            self._report_crash(traceback.format_exc())

    def stop(self):
        self._stopping = True
        with socket.create_connection(self.server_address):
            self._thread.join()
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.server_close()

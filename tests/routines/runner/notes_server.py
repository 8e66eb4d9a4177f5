"""A tiny MCP server, as a program or on loopback. Each tool answers with its name and the variables that it has."""

import json
import os
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOOLS = [{"name": name, "description": name, "inputSchema": {"type": "object"}} for name in ("look", "send")]


def reply_to(request, variables):
    method, params, result = request["method"], request.get("params"), {}
    if method == "initialize":
        about = {"name": "notes", "version": "1"}
        result = {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": about}
    elif method == "tools/list":
        result = {"tools": TOOLS}
    elif method == "tools/call":
        given = " ".join(f"{name}={value}" for name, value in variables.items())
        result = {"content": [{"type": "text", "text": f"ran {params['name']} with {given}"}]}
    return json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}) if "id" in request else ""


@contextmanager
def over_http():
    """Its URL, and each request's Authorization header."""
    authorizations = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            authorizations.append(self.headers["Authorization"])
            reply = reply_to(json.loads(self.rfile.read(int(self.headers["Content-Length"]))), {}).encode()
            self.send_response(200 if reply else 202)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        def do_GET(self):
            self.send_error(405)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/mcp", authorizations
        finally:
            server.shutdown()


if __name__ == "__main__":
    for line in sys.stdin:
        if reply := reply_to(json.loads(line), os.environ):
            print(reply, flush=True)

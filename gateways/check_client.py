"""Ask for a check of an agent's edits. This runs in the agent's sandbox, and imports nothing of ours.

    check_client.py SOCKET              print the answer, and exit with 0 if the check passed
    check_client.py SOCKET --mcp TOOL   offer the same as an MCP server on stdin and stdout

It sends nothing to the socket: connecting is the whole request.
"""

import json
import socket
import sys
from typing import Any

_DESCRIPTION = "Run the failing check on your current edits, and get its output. It can be used only a few times."
_NO_SUCH_METHOD = -32601


def ask(path: str) -> tuple[bool, str]:
    """Return whether the check passed, and what it said."""
    try:
        with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as reply:
            connection.connect(path)
            answer = json.load(reply)
    except (OSError, ValueError) as error:
        return False, f"The check could not be reached ({error}). Go on without it."
    return answer["passed"], answer["text"]


def _reply(request: dict[str, Any], path: str, tool: str) -> dict[str, object]:
    method, parameters = request["method"], request.get("params") or {}
    if method == "initialize":
        about = {"serverInfo": {"name": "dawnpatrol", "version": "1"}, "capabilities": {"tools": {}}}
        return {"result": {"protocolVersion": parameters.get("protocolVersion"), **about}}
    if method == "tools/list":
        schema = {"type": "object", "properties": {}}
        return {"result": {"tools": [{"name": tool, "description": _DESCRIPTION, "inputSchema": schema}]}}
    if method == "tools/call":
        return {"result": {"content": [{"type": "text", "text": ask(path)[1]}]}}
    return {"result": {}} if method == "ping" else {"error": {"code": _NO_SUCH_METHOD, "message": "No such method"}}


def main(path: str, *arguments: str) -> int:
    if len(arguments) == 2 and arguments[0] == "--mcp":
        for request in map(json.loads, filter(bytes.strip, sys.stdin.buffer)):
            if "id" in request and "method" in request:
                print(
                    json.dumps({"jsonrpc": "2.0", "id": request["id"], **_reply(request, path, arguments[1])}),
                    flush=True,
                )
        return 0
    passed, text = ask(path)
    sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

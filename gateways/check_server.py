"""Answer a sandboxed program's requests for a check, over a socket file. Nothing that it sends is read."""

import json
import shlex
import shutil
import socketserver
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gateways import check_client

PYTHON = Path(sys.executable).resolve()
"""Runs the client, so a sandbox must show its installation."""
_POLL_SECONDS = 0.02
_SECONDS_TO_SEND = 10


@contextmanager
def serving(answer: Callable[[], tuple[bool, str]]) -> Iterator[Path]:
    """Yield a program that gets `answer`, one request at a time. A sandbox must show its folder, read-only."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            passed, text = answer()
            self.request.settimeout(_SECONDS_TO_SEND)
            with suppress(OSError):  # The agent may have ended meanwhile.
                self.request.sendall(json.dumps({"passed": passed, "text": text}).encode())

    # Not in TMPDIR, which may be too long for a socket's path.
    with tempfile.TemporaryDirectory(prefix="dawnpatrol-check-", dir="/tmp") as name:
        folder = Path(name).resolve()
        program, address = folder / "check", str(folder / "socket")
        client = shutil.copyfile(check_client.__file__, folder / "client.py")
        # -I, so that it imports nothing from the checkout, which the agent can write to.
        program.write_text(f'#!/bin/sh\nexec {shlex.join([str(PYTHON), "-I", "-S", str(client), address])} "$@"\n')
        program.chmod(0o755)
        with socketserver.UnixStreamServer(address, Handler) as server:
            threading.Thread(target=server.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
            try:
                yield program
            finally:
                server.shutdown()

"""Serve a script, and record what was asked."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import ModuleType
from urllib.parse import urlsplit

from tests.support.fake_model import clouds, messages_api, responses_api
from tests.support.fake_model.script import Hang, Refuse, Say, Write

_APIS = {api.PATH: api for api in (messages_api, responses_api)}


@dataclass(frozen=True)
class Request:
    api: ModuleType
    headers: dict
    body: dict

    @property
    def key(self):
        return self.headers.get("x-api-key") or self.headers.get("authorization", "").removeprefix("Bearer ")

    @property
    def text(self):
        return json.dumps(self.body)

    @property
    def tool_results(self):
        return self.api.tool_results(self.body)


class FakeModel:
    """The tool results in a request say how far its conversation has come, so each run starts the script anew."""

    def __init__(self):
        self.requests = []
        self.strays = []
        """Requests for anything but a model's reply."""
        self.closing = threading.Event()
        self.play()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def play(self, *steps, tokens=100):
        """`tokens` is what each reply claims to have read, and to have written."""
        self._steps, self.tokens = steps, tokens

    def step_for(self, request):
        steps = []
        for step in self._steps:
            steps += request.api.calls_to_write(step) if isinstance(step, Write) else [step]
        taken = len(request.tool_results)
        return steps[taken] if taken < len(steps) else Say("Done.")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model, path = self.server.model, urlsplit(self.path).path
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        api = messages_api if path.endswith((clouds.BEDROCK, clouds.VERTEX)) else _APIS.get(path)
        if api is None:
            return self.do_GET()
        request = Request(api, {name.lower(): value for name, value in self.headers.items()}, json.loads(body))
        model.requests.append(request)
        step = model.step_for(request)
        if isinstance(step, Hang):
            return model.closing.wait()
        if isinstance(step, Refuse):
            return self._send(step.status, "application/json", json.dumps(api.error(step)))
        events = api.events(step, {"model": "claude"} | request.body, len(model.requests), model.tokens)
        if path.endswith(clouds.BEDROCK):
            return self._send(200, "application/vnd.amazon.eventstream", b"".join(map(clouds.bedrock_frame, events)))
        stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        return self._send(200, "text/event-stream", stream)

    def do_GET(self):
        self.server.model.strays.append(f"{self.command} {self.path}")
        self._send(404, "application/json", "{}")

    def do_CONNECT(self):
        """As a proxy, it records where a program wanted to go and lets nothing through."""
        self.do_GET()

    def _send(self, status, content_type, text):
        content = text if isinstance(text, bytes) else text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass

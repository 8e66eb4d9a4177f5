"""A Python index and an npm registry on loopback, with tiny packages that it builds."""

import io
import json
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

OLD, NEW = "2020-01-01T00:00:00Z", "2090-01-01T00:00:00Z"
"""Before and after any green run."""


class Registry:
    """`requests` holds every path asked for. `fault(path)` may give a status, type and body to answer with."""

    def __init__(self):
        self.requests, self.fault = [], lambda path: None
        self._files, self._python, self._npm = {}, {}, {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.registry = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {
            "PIP_INDEX_URL": f"{self.url}/simple",
            "PIP_EXTRA_INDEX_URL": f"{self.url}/none",
            "UV_DEFAULT_INDEX": f"{self.url}/simple",
            "npm_config_registry": f"{self.url}/npm/",
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def wheel(self, name, version, at, code="", requires=()):
        """Publish a module that has `VERSION`, and `code`."""
        info, filename = f"{name}-{version}.dist-info", f"{name}-{version}-py3-none-any.whl"
        about = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        files = {
            f"{name}.py": f"VERSION = {version!r}\n{code}\n",
            f"{info}/METADATA": "\n".join([*about, *(f"Requires-Dist: {each}" for each in requires), ""]),
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
        files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for path, text in files.items():
                archive.writestr(path, text)
        self._files[f"/files/{filename}"] = content.getvalue()
        entry = {"filename": filename, "url": f"{self.url}/files/{filename}", "hashes": {}, "upload-time": at}
        self._python.setdefault(name, []).append(entry)

    def tarball(self, name, version, at, code="", dependencies=None):
        """Publish a module that exports `version`, and runs `code`."""
        manifest = {"name": name, "version": version, "dependencies": dependencies or {}}
        files = {"package.json": json.dumps(manifest), "index.js": f"exports.version = {version!r};\n{code}\n"}
        with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
            for path, text in files.items():
                (member := tarfile.TarInfo(f"package/{path}")).size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        self._files[path := f"/files/{name}-{version}.tgz"] = content.getvalue()
        package = self._npm.setdefault(name, {"name": name, "versions": {}, "time": {}})
        package["versions"][version] = manifest | {"dist": {"tarball": self.url + path}}
        package["time"][version], package["dist-tags"] = at, {"latest": version}

    def answer(self, path):
        self.requests.append(path)
        kind, _, name = path.strip("/").replace("%2f", "/").partition("/")
        if fault := self.fault(path):
            return fault
        if kind == "simple" and name in self._python:
            page = {"meta": {"api-version": "1.1"}, "name": name, "files": self._python[name]}
            return 200, "application/vnd.pypi.simple.v1+json", json.dumps(page).encode()
        if kind == "npm" and name in self._npm:
            return 200, "application/json", json.dumps(self._npm[name]).encode()
        return 200 if path in self._files else 404, "application/octet-stream", self._files.get(path, b"")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, kind, body = self.server.registry.answer(self.path)
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *args):
        pass

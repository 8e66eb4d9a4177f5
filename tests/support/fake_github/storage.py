"""The separate host that serves logs and artifacts from signed, short-lived URLs."""

import secrets
from datetime import timedelta

from .routing import Reply
from .server import Server

URL_LIFETIME = timedelta(minutes=1)


class Storage:
    def __init__(self, clock, report_crash):
        self._clock = clock
        self._blobs = {}
        self.server = Server(self._respond, report_crash)

    def redirect_to(self, content, content_type):
        target = f"/blobs/{len(self._blobs)}?sig={secrets.token_hex(16)}"
        self._blobs[target] = (content, content_type, self._clock() + URL_LIFETIME)
        return Reply(302, headers={"Location": self.server.url + target})

    def _respond(self, method, target, headers, sent):
        if "Authorization" in headers:
            return _refusal(401, "InvalidAuthenticationInfo")
        if method != "GET" or target not in self._blobs:
            return _refusal(404, "BlobNotFound")
        content, content_type, expiry = self._blobs[target]
        if self._clock() > expiry:
            return _refusal(403, "AuthenticationFailed")
        return Reply(200, content, {"Content-Type": content_type})


def _refusal(status, code):
    return Reply(status, f"<Error><Code>{code}</Code></Error>".encode(), {"Content-Type": "application/xml"})

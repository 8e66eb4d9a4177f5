"""Plain HTTP, which never carries the GitHub token."""

import logging
from collections.abc import Mapping
from typing import IO, Any

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, OutOfTimeError

TIMEOUT_SECONDS = 30
POST_SECONDS = 15
_CHUNK_BYTES = 1 << 20


class HttpError(DawnpatrolError):
    def __init__(self, status: int, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.status = status


def download(url: str, into: IO[bytes], limit: int, deadline: Deadline) -> bool:
    """Download at most `limit` bytes, and return whether that was all. Errors leave out the URL, which is signed."""
    import requests  # slow to import

    def fetch() -> bool:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as reply:
            if not reply.ok:
                raise HttpError(reply.status_code, f"the server answered {reply.status_code}")
            bytes_left = limit
            for chunk in reply.iter_content(_CHUNK_BYTES):
                into.write(chunk[:bytes_left])
                if (bytes_left := bytes_left - len(chunk)) < 0:
                    return False
        return True

    try:
        return deadline.call("downloading from GitHub", fetch)
    except requests.RequestException as error:
        raise HttpError(0, f"the connection failed ({type(error).__name__})") from error


def post(url: str, body: bytes, headers: Mapping[str, str], deadline: Deadline) -> int:
    """POST once, and return the reply's status. Its body is never read; errors leave out the URL, a credential."""
    import requests  # slow to import

    # It warns of a malformed reply with the URL in full.
    logging.getLogger("urllib3").setLevel(logging.ERROR)

    def exchange() -> int:
        # Below the session, which would add .netrc's credentials and read a redirect's body to its end.
        request = requests.Request("POST", url, data=body).prepare()
        request.headers.update({"User-Agent": "dawnpatrol", **headers})
        with requests.Session() as session:
            settings: Mapping[str, Any] = session.merge_environment_settings(request.url, {}, True, None, None)
            with session.get_adapter(url).send(request, timeout=POST_SECONDS, **settings) as reply:
                return reply.status_code

    doing = "waiting for the server's reply"
    try:
        return Deadline(min(POST_SECONDS, deadline.remaining)).call(doing, exchange)
    except (OutOfTimeError, requests.Timeout):
        deadline.check(doing)
        cause, remedy = f"The server gave no answer in {POST_SECONDS} seconds", "Check that it is up."
    except requests.exceptions.SSLError:
        cause = "No trusted TLS connection could be made"
        remedy = "Check the server's certificate, or name your own authority's in REQUESTS_CA_BUNDLE."
    except requests.exceptions.ProxyError:
        cause, remedy = "The proxy could not be used", "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY."
    except ValueError:
        cause, remedy = "The URL cannot be used", "Check its host and port."
    except OSError:
        cause, remedy = "The connection failed or was dropped", "Check the URL, the network and that the server is up."
    raise HttpError(0, cause, remedy)

"""Plain HTTP, which never carries the GitHub token."""

from typing import IO

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError

TIMEOUT_SECONDS = 30
_CHUNK_BYTES = 1 << 20


class HttpError(DawnpatrolError):
    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


def download(url: str, into: IO[bytes], limit: int, deadline: Deadline) -> bool:
    """False if the content was cut at `limit` bytes. Errors leave out the URL, which is signed."""
    import requests  # slow to import

    def fetch() -> bool:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as reply:
            if not reply.ok:
                raise HttpError(reply.status_code, f"the server answered {reply.status_code}")
            room = limit
            for chunk in reply.iter_content(_CHUNK_BYTES):
                into.write(chunk[:room])
                if (room := room - len(chunk)) < 0:
                    return False
        return True

    try:
        return deadline.call("downloading from GitHub", fetch)
    except requests.RequestException as error:
        raise HttpError(0, f"the connection failed ({type(error).__name__})") from error

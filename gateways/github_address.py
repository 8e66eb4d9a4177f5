"""Which GitHub repository we work on, and with what token."""

import os
import re
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from gateways import process
from gateways.clock import Deadline
from gateways.errors import UsageError

PUBLIC_SERVER = "https://github.com"
_PUBLIC_API = "https://api.github.com"
_FULL_NAME = r"[\w-][\w.-]*/(?!\.\.?$)[\w.-]+"
_CLONE_URL = re.compile(rf"(?:\w+://)?(?:[^@/]+@)?(?P<host>[\w.-]+)(?::\d+/|[:/])(?P<name>{_FULL_NAME}?)(?:\.git)?/?")


@dataclass(frozen=True)
class GitHubAddress:
    full_name: str
    api_url: str
    server_url: str
    token: str = field(repr=False)
    read_token: str = field(default="", repr=False)
    """For the API's reads, where that is another token: on Actions, the workflow's own."""

    @property
    def owner(self) -> str:
        return self.full_name.partition("/")[0]

    @property
    def web_url(self) -> str:
        return f"{self.server_url}/{self.full_name}"

    def move_notice(self, old_name: str) -> tuple[str, str]:
        """Say that the repository has this name now, and how to stop using the old one."""
        return (
            f"{old_name} was renamed or transferred, and is now {self.full_name}.",
            f"Use the new name in origin (git remote set-url origin {self.web_url}), --repo and GITHUB_REPOSITORY.",
        )

    def compare_url(self, base: str, branch: str) -> str:
        """Return the page where a person can open the pull request by hand."""
        return f"{self.web_url}/compare/{base}...{branch}?expand=1"


def find_address(given: str | None, origin_url: str | None, deadline: Deadline) -> GitHubAddress | None:
    """Find the repository and its token. Returns None for no repository, and an empty token if none is found."""
    if (address := locate(given, origin_url)) is None:
        return None
    token = _find_token(urlsplit(address.server_url).hostname or "", deadline)
    read_token = _checked(os.environ.get("DAWNPATROL_READ_TOKEN", ""), "DAWNPATROL_READ_TOKEN")
    return replace(address, token=token, read_token="" if read_token == token else read_token)


def locate(given: str | None, origin_url: str | None) -> GitHubAddress | None:
    """Find the repository's address, without looking up a token."""
    api_url = (os.environ.get("GITHUB_API_URL") or "").rstrip("/")
    server_url = (os.environ.get("GITHUB_SERVER_URL") or _server_of(api_url)).rstrip("/")
    if not api_url:
        api_url = _PUBLIC_API if server_url == PUBLIC_SERVER else f"{server_url}/api/v3"
    for variable, url in (("GITHUB_API_URL", api_url), ("GITHUB_SERVER_URL", server_url)):
        if not re.match(r"https?://[^/\s]", url):
            raise UsageError(f"{variable} is not a URL: {url!r}", "Give it in full, starting with https://.")
    host = urlsplit(server_url).hostname or ""
    name = given or os.environ.get("GITHUB_REPOSITORY") or repository_in(origin_url, host)
    if not name:
        return None
    name = repository_in(name, host) or name
    if not is_full_name(name):
        raise UsageError(f"{name!r} is not a GitHub repository", "Give it as OWNER/NAME.")
    return GitHubAddress(name, api_url, server_url, "")


def is_full_name(name: str) -> bool:
    return re.fullmatch(_FULL_NAME, name, re.ASCII) is not None


def repository_in(clone_url: str | None, host: str) -> str | None:
    match = _CLONE_URL.fullmatch(clone_url or "")
    return match["name"] if match and match["host"].lower() in (host, f"ssh.{host}", f"www.{host}") else None


def _server_of(api_url: str) -> str:
    if api_url.endswith("/api/v3"):
        return api_url.removesuffix("/api/v3")
    return api_url.replace("://api.", "://", 1) if "://api." in api_url else PUBLIC_SERVER


def _find_token(host: str, deadline: Deadline) -> str:
    token = os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or ""
    if not token and shutil.which("gh"):
        argv = ["gh", "auth", "token", "--hostname", host]
        done = process.run(argv, cwd=Path.cwd(), env=os.environ, deadline=deadline, doing="asking gh for a token")
        token = "" if done.code else done.text
    return _checked(token, "The GitHub token")


def _checked(token: str, name: str) -> str:
    token = token.strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise UsageError(f"{name} holds spaces or other characters that no token has", "Copy it again.")
    return token

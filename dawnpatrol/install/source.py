"""Where a runner gets dawnpatrol: a git URL and a commit. We are on no index, so never a bare name."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlsplit

from gateways.anonymous_git import is_this_machine, look_up
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, UsageError
from gateways.git import Repository

CHECKOUT = "."
RUNNER_SCRIPTS = "dawnpatrol/install/runner"
_OUR_ROOT = Path(__file__).resolve().parents[2]
_COMMIT = re.compile(r"[0-9a-f]{40}")
_WITH_SCHEME = re.compile(r"(\w+)://(?:[^/]*@)?([^/@]*)(/[^?#]*)(?:[?#].*)?")
_SCP_LIKE = re.compile(r"(?:[^/@:]+@)?([\w.-]+):(?!//)/?(.+)")
_REMEDY = "Push dawnpatrol to a repository that needs no login, and run `dawnpatrol init --source URL@COMMIT`."


@dataclass(frozen=True)
class InstallOrigin:
    url: str
    commit: str = ""
    """Empty for the project's own checkout."""


def normalized(given: str) -> str:
    """Make `--source` safe to remember: no credentials, and no ssh, since a runner has no key."""
    if given.strip() in (CHECKOUT, "./"):
        return CHECKOUT
    url, revision = _split(given)
    return f"{url}@{revision}" if revision else url


def find_source(
    given: str | None, root: Path, previous: InstallOrigin | None
) -> tuple[InstallOrigin | None, list[str]]:
    """Choose where to install from, with warnings about it. `previous` is what the workflow installs now."""
    if given == CHECKOUT:
        warning = f"`--source .` works only in dawnpatrol's repository. {_REMEDY}"
        return InstallOrigin(CHECKOUT), [] if (root / RUNNER_SCRIPTS).is_dir() else [warning]
    source = _resolved(given) if given else _origin_of_this_copy()
    if source is None and previous:
        return previous, ["This copy does not say where it came from, so the workflow keeps its source."]
    if source is None:
        return None, [f"This copy does not say where it came from, so the workflow will fail at once. {_REMEDY}"]
    if is_this_machine(source.url):
        return source, [f"A runner cannot reach {source.url}, which is on this machine. {_REMEDY}"]
    try:
        look_up(source.url, source.commit)
    except DawnpatrolError as error:
        return source, [f"A runner may not reach the source. {error} {_REMEDY}"]
    return source, []


def _resolved(given: str) -> InstallOrigin:
    url, revision = _split(given)
    if _COMMIT.fullmatch(revision.lower()):
        return InstallOrigin(url, revision.lower())
    try:
        return InstallOrigin(url, look_up(url, revision or "HEAD"))
    except DawnpatrolError as error:
        if not revision and not is_this_machine(url) and (ours := _origin_of_this_copy()):
            return InstallOrigin(url, ours.commit)
        raise UsageError(str(error), "Check it, or give all 40 digits of the commit: --source URL@COMMIT.") from error


def _origin_of_this_copy() -> InstallOrigin | None:
    origin = {}
    with suppress(metadata.PackageNotFoundError, ValueError):
        origin = json.loads(metadata.distribution("dawnpatrol").read_text("direct_url.json") or "{}")
    with suppress(DawnpatrolError):
        if _COMMIT.fullmatch(commit := origin.get("vcs_info", {}).get("commit_id", "")):
            return InstallOrigin(_public_url(origin["url"]), commit)
        folder = Path(unquote(urlsplit(origin["url"]).path)) if "dir_info" in origin else _OUR_ROOT
        checkout = Repository.find(folder, Deadline(30)) if folder.is_dir() else None
        # An installed copy can lie in a virtual environment inside some other repository.
        if checkout and checkout.root == folder.resolve() and (head := checkout.git.commit_of("HEAD")):
            return InstallOrigin(_public_url(checkout.git.ask("config", "remote.origin.url") or str(folder)), head)
    return None


def _split(given: str) -> tuple[str, str]:
    url = _public_url(given)
    before, at, revision = url.rpartition("@")
    if at and not re.fullmatch(r"\w[\w./+-]*", revision):
        raise UsageError("The source has no commit, tag or branch after its `@`", "Give it as URL@COMMIT.")
    return (before, revision) if at else (url, "")


def _public_url(url: str) -> str:
    url = url.strip().removeprefix("git+")
    if found := _WITH_SCHEME.fullmatch(url):
        scheme, host, path = found.groups()
        url = f"https://{host.partition(':')[0]}{path}" if scheme == "ssh" else f"{scheme.lower()}://{host}{path}"
    elif found := _SCP_LIKE.fullmatch(url):
        url = f"https://{found[1]}/{found[2]}"
    elif url.startswith(("/", ".")):
        folder, at, revision = url.partition("@")
        url = Path(folder).resolve().as_uri() + at + revision
    if not re.fullmatch(r"((https?|git)://[\w.:\[\]-]+|file://)/[\w.~%+@/-]+", url, re.ASCII):
        # Not quoted, since it may hold a password.
        raise UsageError(
            "The source is not a git URL",
            "dawnpatrol is on no package index. Give --source https://HOST/OWNER/NAME@COMMIT, or `.` in its own repo.",
        )
    return url

"""List, look up and replace the packages of the Python that runs this. It suits Python 3.8, and uses only pip."""

from __future__ import annotations

import importlib
import json
import os
import platform
import re
import shutil
import site
import subprocess
import sys
import sysconfig
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata, util
from pathlib import Path
from typing import Any

_FROM_UV = {
    "UV_DEFAULT_INDEX": "PIP_INDEX_URL",
    "UV_INDEX_URL": "PIP_INDEX_URL",
    "UV_FIND_LINKS": "PIP_FIND_LINKS",
    "UV_NO_INDEX": "PIP_NO_INDEX",
}
_WITH_DATES = "application/vnd.pypi.simple.v1+json"
_NO_LIST = "the package index answered with no list of releases"


def installed() -> dict[str, Any]:
    importlib.invalidate_caches()
    own = tuple(os.path.realpath(folder) + os.sep for folder in (sys.prefix, site.getusersitepackages()))
    found: dict[str, Any] = {}
    for each in metadata.distributions():
        name = re.sub(r"[-_.]+", "-", each.metadata["Name"] or "").lower()
        if name and name not in found:
            found[name] = {
                "version": each.version,
                "requires": each.requires or [],
                "is_own": (os.path.realpath(str(each.locate_file(""))) + os.sep).startswith(own),
                "is_from_index": bool(each.read_text("METADATA")) and each.read_text("direct_url.json") is None,
            }
    return {"packages": found, "python": platform.python_version(), "is_venv": sys.prefix != sys.base_prefix}


def spare_pip() -> str | None:
    """Find a pip for an environment that has none, as those of uv do not."""
    if util.find_spec("pip"):
        return None
    for folder in (Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled"), Path("/usr/share/python-wheels")):
        for wheel in folder.glob("pip-*.whl"):
            return unpacked(wheel)
    sys.exit("the project's Python has no pip")


def unpacked(wheel: Path) -> str:
    """Unpack a wheel once. Run from the archive, pip is compiled at every start, which takes three times as long."""
    if not os.access(sys.prefix, os.W_OK):
        return str(wheel)
    folder = Path(sys.prefix, f".dawnpatrol-{wheel.stem}")
    if not folder.exists():
        shutil.unpack_archive(wheel, partial := tempfile.mkdtemp(dir=sys.prefix), "zip")
        Path(partial).rename(folder)
    return str(folder)


def pip(*arguments: str) -> str:
    start = [f"{folder}/pip"] if (folder := spare_pip()) else ["-m", "pip"]
    with tempfile.NamedTemporaryFile() as log:
        command = [sys.executable, *start, "--log", log.name, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        if done.returncode:
            sys.exit(why_pip_failed(done.stderr, log.read().decode(errors="replace")))
    return done.stdout


def why_pip_failed(errors: str, log: str) -> str:
    """Tell an index that fails from one that lacks a release. pip prints the same for both, and logs the difference."""
    last = ["nothing", *re.findall(r"(?im)^error: (.+)", errors)][-1]
    if "JSONDecodeError" in errors:
        return _NO_LIST
    if missing := re.match(r"No matching distribution found for (([\w.-]+)==(\S+))?", last):
        # An extra index answers 404 for every package that is not its own.
        if failures := re.findall(r"Could not fetch URL \S+ (?!404)(.*)", log):
            return index_failure(failures[-1])
        if "Fetched page" in log and not re.search(
            r"(?:Found link|Skipping link|Link requires).*\.(?:whl|tar|zip)", log
        ):
            return _NO_LIST
        if missing[1]:
            unusable = rf"(?:wheel's tags|different Python).*-{re.escape(missing[3])}(?:-|\.tar|\.zip)"
            return f"not offered: {missing[2]} {missing[3]}{' for this Python' if re.search(unusable, log) else ''}"
    if re.search(r"HTTP error|Max retries exceeded", last):
        return index_failure(last)
    return f"pip says: {last}"


def index_failure(error: str) -> str:
    status = re.search(r"\b(\d{3}) (?:Client Error|Server Error|error responses)", error)
    return f"the package index answered {status[1]}" if status else "the package index did not answer"


def put(versions: dict[str, str], kept: list[str], with_requirements: list[str]) -> dict[str, Any]:
    """Install these versions, and remove what is neither among them nor kept."""
    now = installed()["packages"]
    if extra := [name for name, each in now.items() if each["is_own"] and name not in versions and name not in kept]:
        pip("uninstall", "--yes", "--", *extra)
    changed = (f"{name}=={to}" for name, to in versions.items() if now.get(name, {}).get("version") != to)
    if pins := [each for each in changed if each not in with_requirements]:
        pip("install", "--no-compile", "--no-deps", "--", *pins)
    if with_requirements:
        pip("install", "--no-compile", "--no-warn-conflicts", "--", *with_requirements)
    return installed()


def releases(name: str) -> list[str]:
    listed = re.search(r"(?m)^Available versions: (.*)", pip("index", "versions", "--", name))
    return listed[1].split(", ") if listed else []


def wheels_in(folder: Path, name: str) -> list[dict[str, Any]]:
    """List a package's wheels in a local folder, with each file's time as that of its upload."""
    paths = (path for path in folder.glob("*.whl") if re.sub(r"[_.]+", "-", path.name.split("-")[0]).lower() == name)
    times = {path.name: time.gmtime(path.stat().st_mtime) for path in paths}
    return [{"filename": each, "upload-time": time.strftime("%Y-%m-%dT%H:%M:%SZ", at)} for each, at in times.items()]


def uploads(names: list[str]) -> dict[str, list[list[Any]]]:
    """Give each file's name, time and Python requirement, and whether it is yanked. No command of pip prints times."""
    sys.path += filter(None, [spare_pip()])
    command = importlib.import_module("pip._internal.commands").create_command("install")
    options, _ = command.parse_args([])
    session = command._build_session(options)
    indexes = [url for url in (options.index_url, *options.extra_index_urls) if url.startswith("http")]

    def files_of(name: str) -> list[list[Any]]:
        files = [file for folder in options.find_links for file in wheels_in(Path(folder), name)]
        for index in () if options.no_index else indexes:
            reply = session.get(f"{index.rstrip('/')}/{name}/", headers={"Accept": f"{_WITH_DATES}, text/html;q=0.1"})
            if reply.status_code != 404:
                reply.raise_for_status()
                files += reply.json()["files"] if "json" in reply.headers.get("Content-Type", "") else []
        dated = (file for file in files if file.get("upload-time"))
        # One file of each kind is enough, and some packages have thousands.
        first = {}
        for file in sorted(dated, key=lambda file: file["upload-time"], reverse=True):
            key = file["filename"].split("-")[1] if file["filename"].endswith(".whl") else file["filename"]
            is_yanked = bool(file.get("yanked"))
            first[key, is_yanked] = [
                file["filename"],
                file["upload-time"],
                file.get("requires-python") or "",
                is_yanked,
            ]
        return list(first.values())

    try:
        with ThreadPoolExecutor(8) as pool:
            return dict(zip(names, pool.map(files_of, names)))  # noqa: B905 - `strict` needs Python 3.10
    except (ValueError, KeyError):
        sys.exit(_NO_LIST)
    except (OSError, importlib.import_module("pip._internal.exceptions").PipError) as error:
        sys.exit(index_failure(str(error)))


def main() -> None:
    request = json.load(sys.stdin)
    # uv asks these first, and no other index for a package that is there. pip would ask them all.
    for name in ("UV_INDEX", "UV_EXTRA_INDEX_URL"):
        if request["do"] != "installed" and os.environ.get(name, "") not in ("", os.environ.get("PIP_EXTRA_INDEX_URL")):
            sys.exit(f"{name} names a package index that pip cannot be told of")
    for theirs, pips in _FROM_UV.items():
        if theirs in os.environ:
            os.environ.setdefault(pips, re.sub(r"(?<!\S)[\w-]+=", "", os.environ[theirs]))
    for name, value in request.pop("settings").items():
        others = os.environ.get(name, "") if name in ("PIP_FIND_LINKS", "PIP_EXTRA_INDEX_URL") else ""
        os.environ[name] = f"{others} {os.path.expandvars(value)}".strip()
    os.environ.update(PIP_RETRIES="1", PIP_NO_INPUT="1", PIP_DISABLE_PIP_VERSION_CHECK="1", PYTHONDONTWRITEBYTECODE="")
    sys.dont_write_bytecode = False
    actions: dict[str, Any] = {"installed": installed, "put": put, "releases": releases, "uploads": uploads}
    print(json.dumps(actions[request.pop("do")](**request)))


if __name__ == "__main__":
    main()

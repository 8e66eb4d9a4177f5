"""Read the version of a tool from the files that set-up actions read it from."""

import json
import posixpath
import re
import tomllib

from lanes.replay.workflow.actions.plan import Call
from lanes.replay.workflow.document import Table, items, table

_TOOL_VERSIONS_NAMES = {"node": "node|nodejs", "go": "go|golang"}


def _parsed(call: Call, path: str) -> Table:
    """Parse a JSON or TOML file. One that is missing or broken is empty."""
    text = call.read(path) or ""
    try:
        return table(json.loads(text, parse_int=float) if path.endswith(".json") else tomllib.loads(text))
    except (ValueError, RecursionError):
        return {}


def _at(value: object, *keys: str) -> object:
    for key in keys:
        value = table(value).get(key)
    return value


def _text_at(value: object, *paths: str) -> str:
    """Return the first text found at one of the dotted paths."""
    return next((found for path in paths if isinstance(found := _at(value, *path.split(".")), str)), "")


def version_in(call: Call, tool: str, *paths: str) -> str:
    """Return the version in the first of the files that gives one."""
    return next((version for path in paths if path and (version := _version(call, tool, path))), "")


def _version(call: Call, tool: str, path: str) -> str:
    name, text = posixpath.basename(path), call.read(path) or ""
    if name.endswith((".toml", ".json")) or name == "Pipfile":
        return _in_manifest(_parsed(call, path), tool)
    if name == ".tool-versions" and tool == "java":
        patterns = [r"^java[ \t]+(?:[a-z][a-z0-9]*-){0,4}(\d[^\s#+]*)"]
    elif name == ".tool-versions":
        patterns = [rf"^(?:{_TOOL_VERSIONS_NAMES.get(tool, tool)})[ \t]+v?([^\s#]+)"]
    elif name == ".sdkmanrc":
        patterns = [r"^java[ \t]*=[ \t]*([^\s-]+)"]
    elif name.endswith((".txt", ".lock")) and tool == "uv":
        return required_version(call, tool, path)
    elif name in ("go.mod", "go.work"):
        patterns = [r"^toolchain go(\d\S*)", r"^go[ \t]+(\d[\w.]*)"]
    else:
        patterns = [r"^[ \t]*(?:v(?=\d))?([^\s#]+)"]
    return next((found[1] for pattern in patterns if (found := re.search(pattern, text, re.MULTILINE))), "")


def required_version(call: Call, package: str, path: str) -> str:
    """Return the version or range of a Python package in a `pyproject.toml`, a requirements file or a `uv.lock`."""
    requirement = rf"""(?:^|["']){package}(?:\[\w+\])? ?([=~<>]=?[\w.,<>=!~* ]+)"""
    locked = rf'^name = "{package}"\r?\nversion = "([\w.]+)'
    found = re.search(rf"{locked}|{requirement}", call.read(path) or "", re.MULTILINE)
    version = (found[1] or found[2]).strip() if found else ""
    return version if re.match(r"[=~<>]*[ ]?\d", version) else ""


def _in_manifest(manifest: Table, tool: str) -> str:
    paths = {
        "python": ("project.requires-python", "tool.poetry.dependencies.python", "requires.python_version"),
        "uv": ("tool.uv.required-version", "required-version"),
        "node": ("volta.node", "devEngines.runtime.version", "engines.node"),
        "pnpm": ("devEngines.packageManager.version",),
    }
    manager, _, version = _text_at(manifest, "packageManager").partition("@")
    if manager == tool:
        return version.partition("+")[0]
    return _text_at(manifest, *paths.get(tool, ()), f"tools.{tool}")


def rust_toolchain_file(call: Call, folder: str) -> dict[str, str]:
    """Return the `channel`, `components` and `targets` of a project's toolchain file."""
    for name in ("rust-toolchain", "rust-toolchain.toml"):
        path = posixpath.join(folder, name)
        if toolchain := table(_parsed(call, path).get("toolchain")):
            return {key: ",".join(map(str, items(value))) for key, value in toolchain.items()}
        if name == "rust-toolchain" and (channel := version_in(call, "rust", path)):
            return {"channel": channel}
    return {}

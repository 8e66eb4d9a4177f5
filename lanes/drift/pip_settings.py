"""Read from a project's set-up where its Python packages come from, and which it names."""

import re
from collections.abc import Mapping, Sequence

from packaging.utils import canonicalize_name

from lanes.drift.moves import NotKnownError

PYTHON_DEPENDENCY_FILE = re.compile(
    r"(?:^|/)(?:[^/]*(?:requirements|constraints)[^/]*(?:/[^/]+)?\.(?:txt|in)"
    r"|pyproject\.toml|setup\.(?:py|cfg)|Pipfile|tox\.ini|uv\.toml)$"
)
_VARIABLES = {
    "-i": "PIP_INDEX_URL",
    "--index-url": "PIP_INDEX_URL",
    "--default-index": "PIP_INDEX_URL",
    "--extra-index-url": "PIP_EXTRA_INDEX_URL",
    "-f": "PIP_FIND_LINKS",
    "--find-links": "PIP_FIND_LINKS",
}
_VALUE = r"""("[^"]*"|'[^']*'|[^\s;&|]+)"""
_OPTION = re.compile(rf"(?<!\S)({'|'.join(_VARIABLES)})[ =]+{_VALUE}")
_ASSIGNED = re.compile(rf"\b(?:PIP|UV)_((?:EXTRA_)?INDEX_URL|DEFAULT_INDEX|FIND_LINKS|NO_INDEX)={_VALUE}")
_INSTALL = re.compile(r"\b(?:pip[\d.]*(?: +-\S+)* +install|uv (?:pip )?(?:sync|run|add))\b[^\n;&|]*")
_INDEX_IN_FILE = {
    ".toml": r"^\[\[(?:tool\.(?:uv\.index|poetry\.source|pdm\.source)|index)\]\]"
    r"|^(?:(?:extra-)?index-url|find-links) *=|^index *= *\[|\b(?:PIP|UV)_\w*INDEX",
    "tox.ini": r"index[-_]url|^indexserver|\b(?:PIP|UV)_\w*INDEX\w* *=|(?<!\S)-i *https?:",
    "Pipfile": r"""^url *= *["'](?!https://pypi\.(?:python\.)?org/)""",
}
_OTHER_INDEX = re.compile(r"\b(?:poetry source add|pdm config pypi\b|UV_INDEX=)|\buv [^\n;&|]* --index[ =]")
_UV_INSTALLS = re.compile(r"\buv (?:pip|sync|run|add)\b")


def index_settings(scripts: Sequence[str], files: Mapping[str, str]) -> dict[str, str]:
    """Return pip's variables for the indexes that set-up names, so that no private name is taken from a public one."""
    script = "\n".join(scripts).replace("\\\n", " ")
    for name, text in files.items():
        if any(name.endswith(end) and re.search(f"(?m){setting}", text) for end, setting in _INDEX_IN_FILE.items()):
            raise NotKnownError(f"{name} names a package index that pip cannot be told of")
    listed = (text for name, text in files.items() if name.endswith((".txt", ".in")))
    lines = [*_INSTALL.findall(script), *(line for text in listed for line in re.findall(r"(?m)^-[^#\n]*", text))]
    pairs = [(f"PIP_{name.replace('DEFAULT_INDEX', 'INDEX_URL')}", value) for name, value in _ASSIGNED.findall(script)]
    pairs += [(_VARIABLES[option], value) for line in lines for option, value in _OPTION.findall(line)]
    pairs += [("PIP_NO_INDEX", "1") for line in lines if "--no-index" in line.split() and _OPTION.search(line)]
    pairs += [("PIP_NO_INDEX", "1") for line in lines if line.strip() == "--no-index"]
    found: dict[str, dict[str, None]] = {}
    for name, value in pairs:
        found.setdefault(name, {})[value.strip("'\"")] = None
    if len(found.get("PIP_INDEX_URL", ())) > 1:
        raise NotKnownError("set-up names several package indexes, and which has which package cannot be told")
    # uv asks an extra index first, and no other for a package that is there. pip would ask them all.
    if _OTHER_INDEX.search(script) or ("PIP_EXTRA_INDEX_URL" in found and _UV_INSTALLS.search(script)):
        raise NotKnownError("set-up names a package index that pip cannot be told of")
    return {name: " ".join(values) for name, values in found.items()}


def names_in(texts: Sequence[str]) -> set[str]:
    """List every word that could be a package's name."""
    return {canonicalize_name(word) for text in texts for word in re.findall(r"[A-Za-z0-9][\w.-]*", text)}

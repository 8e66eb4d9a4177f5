"""The form that names and versions must have, wherever they come from outside."""

import re

from packaging.version import VERSION_PATTERN

from gateways.secrets import redact

_WORD, _VERSION = r"[A-Za-z0-9][\w.-]*", r"v?\d[\w.+!:~-]*"
_FORMS = {
    "pypi": (r"[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?", rf"(?=\d)(?ix:{VERSION_PATTERN})"),
    "npm": (rf"(?:@{_WORD}/)?{_WORD}", r"\d{1,16}\.\d{1,16}\.\d{1,16}(?:-[\w.-]+)?(?:\+[\w.-]+)?"),
    "crates": (_WORD, _VERSION),
    "rubygems": (_WORD, _VERSION),
    "go": (r"[a-z0-9][\w.-]*(?:/\w[\w.~-]*)*", _VERSION),
    "apt": (r"[a-z0-9][a-z0-9+.-]*", _VERSION),
    "": (r"[A-Za-z0-9][\w./:-]*", r"[A-Za-z0-9][\w.+/-]*"),
}
"""By registry. An action, a toolchain or an image has none."""
_LONGEST_NAME, _LONGEST_VERSION = 214, 100


def is_well_formed(registry: str, name: str, *versions: str) -> bool:
    """Say whether a name and versions have their registry's form, and so can be no option, path, URL or secret."""
    name_form, version_form = _FORMS[registry]
    return (
        len(name) <= _LONGEST_NAME
        and bool(re.fullmatch(name_form, name, re.ASCII))
        and all(len(each) <= _LONGEST_VERSION and re.fullmatch(version_form, each, re.ASCII) for each in versions)
        and redact(words := " ".join([name, *versions])) == words
    )

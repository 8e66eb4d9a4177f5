"""Test names and stack traces as the JVM's runners print them."""

import re

from triage.readers.logs.runners.blocks import Lines, first_line, starting_at

_METHOD_OF_CLASS = re.compile(r"(.+)\(((?:[a-z_][\w$]*+\.)++[A-Z][\w$.]*+)\)$")
_THROWN = re.compile(r"\s*+(?:[a-z]\w*+\.)++[A-Z][\w$]*+(?::|$| at )")
_QUALIFIED = re.compile(r"(?:[a-z_]\w*+\.)++[A-Z]")


def jvm_test_id(name: str, owner: str = "") -> str:
    """Make `package.Class.method` from `method(Class)`, or from a bare method of `owner`."""
    if found := _METHOD_OF_CLASS.match(name):
        name, owner = found.groups()
    name = name.removesuffix(f"({owner})").removesuffix("()")
    is_qualified = name == owner or name.startswith((f"{owner}.", f"{owner}$"))
    return name if not owner or is_qualified or _QUALIFIED.match(name) else f"{owner}.{name}"


def exception_line(trace: Lines) -> str:
    return first_line(starting_at(trace[:20], _THROWN.match) or trace)

"""Deno's JUnit XML, in which a test and each of its steps is a case."""

import re
from collections.abc import Iterable

from triage.readers.reports.xml_tree import XmlElement
from triage.readers.text import plain

_STEPS_FAILED = re.compile(r"\d++ test steps? failed\.?")


def deno_test_id(file: str, names: Iterable[str]) -> str:
    """Spell a test as `file.name > step`, the id that any JUnit case gets from its class and name."""
    return plain(f"{file}.{' > '.join(names)}")


def only_sums_up_steps(node: XmlElement) -> bool:
    return any(_STEPS_FAILED.fullmatch(fault.get("message")) for fault in node.all("failure"))

"""Recognise a change that only holds back the versions of Python dependencies."""

import ast
import re
from copy import deepcopy

from packaging.requirements import InvalidRequirement, Requirement

from lanes.verifier.inspection.change import FileChange
from lanes.verifier.inspection.python_syntax import parse

_REQUIREMENTS_FILE = re.compile(r"(?i).*(?:requirements|constraints|reqs|deps).*\.(?:txt|in|pip)")


def is_requirements_file(path: str) -> bool:
    return _REQUIREMENTS_FILE.fullmatch(path) is not None


def only_bounds_versions(change: FileChange) -> bool:
    """Tell whether all that differs is requirements to which the change gives a `<`, `<=` or `!=`."""
    if not (change.old and change.new) or change.old_mode != change.new_mode:
        return False
    if change.name == "setup.py":
        old, new = _split_code(change.old_text), _split_code(change.new_text)
    elif is_requirements_file(change.path):
        old, new = _split_lines(change.old_text), _split_lines(change.new_text)
    else:
        return False
    added, removed = new[0] - old[0], old[0] - new[0]
    is_bounded = all({"<", "<=", "!="} & {each.operator for each in requirement.specifier} for requirement in added)
    return bool(added) and is_bounded and old[1] == new[1] and {r.name for r in removed} <= {r.name for r in added}


def _split_lines(text: str) -> tuple[set[Requirement], object]:
    """Return the requirements, and all else."""
    lines = [(line, _requirement(line.partition(" #")[0])) for line in text.splitlines()]
    return {found for _, found in lines if found}, [line for line, found in lines if not found]


def _split_code(text: str) -> tuple[set[Requirement], object]:
    if not (tree := parse(text)):
        return set(), text
    requirements = set()
    for node in ast.walk(tree := deepcopy(tree)):
        if isinstance(node, ast.List | ast.Tuple):
            items = [(item, isinstance(item, ast.Constant) and _requirement(str(item.value))) for item in node.elts]
            requirements |= {found for _, found in items if found}
            node.elts = [item for item, found in items if not found]
    return requirements, ast.dump(tree)


def _requirement(text: str) -> Requirement | None:
    try:
        return Requirement(text.strip())
    except (InvalidRequirement, RecursionError):
        return None

"""Tell whether a change is only what a formatter or an import sorter does."""

import ast
import json
import tomllib
from collections.abc import Callable

import yaml

from lanes.verifier.inspection import file_roles
from lanes.verifier.inspection.change import FileChange
from lanes.verifier.inspection.lexed_test_edits import code_lines, import_words
from lanes.verifier.inspection.python_syntax import imports, parse
from lanes.verifier.inspection.tokens import LexedFile, lex

_BEFORE_A_GROUP = ("return", "await", "async", "yield", "throw", "typeof", "in", "of")


def _yaml_values(text: str) -> list[object]:
    # Events, not values: an alias would be expanded without limit.
    events = yaml.parse(text, yaml.SafeLoader)
    return [(type(event), getattr(event, "anchor", None), getattr(event, "value", None)) for event in events]


_DATA: dict[str, Callable[[str], object]] = {
    ".json": json.loads,
    ".toml": tomllib.loads,
    ".yaml": _yaml_values,
    ".yml": _yaml_values,
}


def is_only_reformatted(change: FileChange) -> bool:
    """Imports may also be sorted or dropped. A snapshot never counts, since its layout is what it checks."""
    if change.old is None or change.new is None or change.old_mode != change.new_mode:
        return False
    texts = change.old_text, change.new_text
    if file_roles.is_snapshot(change.path):
        return False
    if change.path.endswith((".py", ".pyi")):
        return _is_same_python(*texts)
    if file_roles.is_code(change.path):
        old, new = (lex(change.path, text) for text in texts)
        is_read = old.is_complete and new.is_complete
        return is_read and _meaning(old) == _meaning(new) and import_words(new) <= import_words(old)
    read = _DATA.get(file_roles.suffix(change.path), str.split)
    try:
        return read(texts[0]) == read(texts[1])
    except (ValueError, RecursionError, yaml.YAMLError):
        return False


def _is_same_python(old_text: str, new_text: str) -> bool:
    if not ((old := parse(old_text)) and (new := parse(new_text))):
        return False
    before, after = imports(old).items(), imports(new).items()
    keeps_stars = all(item in after for item in before if item[0] == "*")
    return after <= before and keeps_stars and _nodes(old) == _nodes(new)


def _nodes(module: ast.Module) -> list[object]:
    """Flatten the tree, without its imports, string prefixes and the spacing of docstrings."""
    found: list[object] = []
    pending: list[object] = [module]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            kept = [part for part in item if not isinstance(part, ast.Import | ast.ImportFrom)]
            found.append(len(kept))
            pending += kept
        elif isinstance(item, ast.Expr) and isinstance(item.value, ast.Constant):
            found.append(str(item.value.value).split())
        elif isinstance(item, ast.AST):
            found.append(type(item))
            pending += [value for name, value in ast.iter_fields(item) if name != "kind"]
        else:
            found.append(repr(item))
    return found


def _meaning(lexed: LexedFile) -> tuple[list[str], str]:
    """Give the tokens, without the parentheses that only group, and the comments without their spacing."""
    kept: list[str] = []
    is_call: list[bool] = []
    previous = None
    for token in (token for line in code_lines(lexed, []) for token in line):
        if token.text == "(":
            follows_value = previous is not None and (previous.kind == "word" or previous.text in (")", "]"))
            is_call.append(follows_value and previous is not None and previous.text not in _BEFORE_A_GROUP)
        is_dropped = token.text in ("(", ")") and bool(is_call) and not is_call[-1]
        if token.text == ")" and is_call:
            is_call.pop()
        if not is_dropped:
            kept.append(token.text)
        previous = token
    return kept, "".join("".join(comment.text.split()) for comment in lexed.comments)

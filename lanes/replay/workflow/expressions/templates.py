"""Fill in the expressions that a workflow's text holds."""

import re
from collections.abc import Callable, Iterator

from lanes.replay.workflow.expressions.evaluate import Contexts as Contexts
from lanes.replay.workflow.expressions.evaluate import evaluate
from lanes.replay.workflow.expressions.syntax import Node, parse
from lanes.replay.workflow.expressions.values import ExpressionError, is_truthy, join_bounded, to_text

_UP_TO_CLOSING_BRACES = re.compile(r"((?:[^'}]++|'[^']*+'|\}(?!\}))*+)\}\}")


def split_template(text: str) -> list[str]:
    """Split text into plain parts, at even places, and the expressions between them."""
    parts, position = [], 0
    while (start := text.find("${{", position)) >= 0:
        found = _UP_TO_CLOSING_BRACES.match(text, start + 3)
        if not found:
            raise ExpressionError("An expression is not closed", text[start:])
        parts += [text[position:start], found[1]]
        position = found.end()
    return [*parts, text[position:]]


def expand(text: str, contexts: Contexts) -> str:
    """Replace each `${{ }}` with its value. `contexts["hashFiles"]`, if there, is called with the patterns."""
    parts = enumerate(split_template(text))
    return join_bounded(to_text(evaluate(parse(part), contexts)) if index % 2 else part for index, part in parts)


def value_of(text: str, contexts: Contexts) -> object:
    """Like `expand`, but text that is one expression keeps the type of its value."""
    parts = split_template(text)
    if len(parts) == 3 and not (parts[0] + parts[2]).strip():
        return evaluate(parse(parts[1]), contexts)
    return expand(text, contexts)


def as_template(condition: str) -> str:
    """Put braces round a condition that has none."""
    return condition if "${{" in condition else "${{ " + (condition.strip() or "true") + " }}"


def is_true(condition: str, contexts: Contexts) -> bool:
    """Decide an `if` or a `continue-on-error`, in a job that has not failed. An empty one is true."""
    return is_truthy(value_of(as_template(condition), contexts))


def may_be_true(condition: str, contexts: Contexts, is_unknown: Callable[[str], bool]) -> bool:
    """Tell whether a condition can hold, whatever the values at the paths that are unknown."""
    parts = split_template(as_template(condition))
    if len(parts) != 3 or (parts[0] + parts[2]).strip():
        return True
    return _may_be(True, parse(parts[1]), contexts, is_unknown)


def _may_be(wanted: bool, node: Node, contexts: Contexts, is_unknown: Callable[[str], bool]) -> bool:
    if node.kind == "!":
        return _may_be(not wanted, node.children[0], contexts, is_unknown)
    if node.kind in ("&&", "||"):
        each = (_may_be(wanted, child, contexts, is_unknown) for child in node.children)
        return all(each) if (node.kind == "&&") == wanted else any(each)
    try:
        return any(map(is_unknown, _paths(node))) or is_truthy(evaluate(node, contexts)) == wanted
    except ExpressionError:
        return True


def references(text: str) -> list[str]:
    """List what the expressions in a text read, such as `secrets.TOKEN` or `hashfiles`. `*` is any key."""
    return [path for source in split_template(text)[1::2] for path in _paths(parse(source))]


def _paths(node: Node) -> Iterator[str]:
    keys: list[str] = []
    while node.kind in ("index", "*"):
        node, *index = node.children
        keys.insert(0, to_text(index[0].value) if index and index[0].kind == "literal" else "*")
        for child in index:
            yield from _paths(child)
    if node.kind == "context":
        yield ".".join([str(node.value), *keys])
    elif node.kind == "call" and node.value == "hashfiles":
        yield "hashfiles"
    for child in node.children:
        yield from _paths(child)

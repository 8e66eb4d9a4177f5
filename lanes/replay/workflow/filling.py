"""Fill in expressions before a job runs, when some of their values are not known yet."""

from collections.abc import Callable, Mapping

from lanes.replay.workflow.document import items, leaves, texts
from lanes.replay.workflow.expressions import Contexts, ExpressionError, expand, references, split_template, value_of
from lanes.replay.workflow.expressions.values import MAX_TEXT, join_bounded


def filled(value: object, contexts: Contexts) -> object:
    """Fill in the expressions throughout a value. One that cannot be evaluated yet gives no text."""
    size = 0

    def fill(part: object) -> object:
        nonlocal size
        if isinstance(part, Mapping):
            return {key: fill(item) for key, item in part.items()}
        if isinstance(part, list):
            # An expression that gives a list is spliced into the list that holds it.
            return [each for item in part for each in (items(fill(item)) if isinstance(item, str) else [fill(item)])]
        if not isinstance(part, str) or "${{" not in part:
            return part
        found = _value_or_plain_text(part, contexts)
        size += sum(len(leaf) + 1 for leaf in leaves(found))
        if size > MAX_TEXT:
            raise ExpressionError(f"The expressions under one key build over {MAX_TEXT:,} characters")
        return found

    return fill(value)


def filled_texts(values: object, contexts: Contexts) -> dict[str, str]:
    return texts(filled(values, contexts))


def _value_or_plain_text(text: str, contexts: Contexts) -> object:
    parts = split_template(text)
    try:
        return value_of(text, contexts)
    except ExpressionError:  # Such as `fromJSON` of an output that nothing has written yet.
        return "".join(parts[::2]) or None


def partly_filled(text: str, contexts: Contexts, is_unknown: Callable[[str], bool]) -> str:
    """Fill in the expressions whose values are known, and leave the others as they are written."""

    def fill(source: str) -> str:
        template = "${{" + source + "}}"
        return template if any(map(is_unknown, references(template))) else expand(template, contexts)

    try:
        return join_bounded(fill(part) if index % 2 else part for index, part in enumerate(split_template(text)))
    except ExpressionError:
        return text

"""Name a job as GitHub lists it."""

from collections.abc import Callable

from lanes.replay.workflow.expressions import Contexts
from lanes.replay.workflow.expressions.values import to_text
from lanes.replay.workflow.filling import filled, partly_filled
from lanes.replay.workflow.job import Job

ANY_TEXT = "${{ '' }}"
_MAX_LENGTH = 100


def names_of(
    job_id: str, written: str, label: str, contexts: Contexts, is_unknown: Callable[[str], bool], caller: Job | None
) -> tuple[str, tuple[str, ...]]:
    """Return a job's name, and patterns for what else it may be listed as. `label` spells its matrix cell."""
    has_expression = "${{" in written
    base = job_id if has_expression else written or job_id
    default = f"{base} ({label})" if label else base
    # An expression replaces the whole of the default name, with its brackets.
    name = (to_text(filled(written, contexts)).strip() if has_expression else "") or _cut(default)
    others = [partly_filled(written, contexts, is_unknown)] if has_expression else []
    others += [f"{pattern} ({label})" for pattern in others if label]
    if label == ANY_TEXT:
        name, others = base, others or [default]
    if not caller:
        return name, tuple(others)
    callers = (caller.name, *caller.other_names[:4])
    return f"{caller.name} / {name}", tuple(f"{first} / {last}" for first in callers for last in (name, *others))


def _cut(name: str) -> str:
    return name if len(name) <= _MAX_LENGTH else f"{name[: _MAX_LENGTH - 3]}..."

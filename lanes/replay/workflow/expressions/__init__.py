"""Evaluate GitHub's `${{ }}` expressions."""

from lanes.replay.workflow.expressions.templates import (
    Contexts,
    as_template,
    expand,
    is_true,
    may_be_true,
    references,
    split_template,
    value_of,
)
from lanes.replay.workflow.expressions.values import ExpressionError

__all__ = [
    "Contexts",
    "ExpressionError",
    "as_template",
    "expand",
    "is_true",
    "may_be_true",
    "references",
    "split_template",
    "value_of",
]

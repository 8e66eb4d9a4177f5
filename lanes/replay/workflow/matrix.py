"""Turn a job's matrix into its cells."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass

from gateways.errors import UsageError
from lanes.replay.workflow.document import Table, items, leaves, table
from lanes.replay.workflow.expressions.values import compare, find_key

MAX_CELLS = 256
MAX_COMPARISONS = 500_000
"""Combinations, times the entries of `include` and `exclude` that each is compared with."""


@dataclass(frozen=True)
class Cell:
    values: Table
    label: str
    """What GitHub puts in brackets after the job's name. It leaves out what `include` added to a combination."""


def cells_of(matrix: Table, place: str) -> list[Cell]:
    axes = {key: items(values) for key, values in matrix.items() if key not in ("include", "exclude")}
    excluded = [table(entry) for entry in items(matrix.get("exclude")) if table(entry)]
    included = [table(entry) for entry in items(matrix.get("include")) if table(entry)]
    too_many = UsageError(f"{place} has a matrix of over {MAX_CELLS} cells", "Make it smaller.")
    if math.prod(map(len, axes.values())) * (1 + len(excluded) + len(included)) > MAX_COMPARISONS:
        raise too_many
    combinations = (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()) if axes)
    kept = (each for each in combinations if not any(_matches(each, entry) for entry in excluded))
    originals = list(itertools.islice(kept, MAX_CELLS + 1))
    extended, added = [dict(each) for each in originals], []
    for entry in included:
        wanted = {key: value for key, value in entry.items() if find_key(axes, key) is not None}
        matching = [cell for cell, original in zip(extended, originals, strict=True) if _matches(original, wanted)]
        for cell in matching:
            cell.update({key: value for key, value in entry.items() if key not in wanted})
        if not matching:
            added.append(Cell(entry, _label({**wanted, **entry})))
    cells = [Cell(cell, _label(original)) for cell, original in zip(extended, originals, strict=True)] + added
    if len(cells) > MAX_CELLS:
        raise too_many
    return cells


def _label(values: Table) -> str:
    return ", ".join(filter(None, leaves(values)))


def _matches(value: object, wanted: object) -> bool:
    """Tell whether a value holds all that is wanted. Scalars compare as in an expression."""
    if isinstance(wanted, Mapping):
        own = table(value)
        return all(_matches(own.get(find_key(own, key) or key), item) for key, item in wanted.items())
    if isinstance(wanted, list):
        return isinstance(value, list) and len(value) >= len(wanted) and all(map(_matches, value, wanted))
    return compare(value, wanted) == 0

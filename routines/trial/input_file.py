"""Read a body's input from a file: a whole input as a run saved it, or only its items."""

import json
from pathlib import Path

from pydantic import ValidationError

from gateways.errors import UsageError
from gateways.files import read_text
from routines.runner.inputs import DEEPEST, BodyInput, Item, is_too_deep
from routines.runner.outbox import MOST_OUTPUT_BYTES
from routines.runner.strangers import editor_without_trust, item_for
from state.config.catalog import Catalog
from state.config.routine import Routine
from state.markup import first_few

_FORMAT = 'Write an array of items, or an object such as {"items": [...], "upstream": {"output": "..."}}.'


def read_input(path: Path) -> BodyInput:
    try:
        given = json.loads(read_text(path, "input", 4 * MOST_OUTPUT_BYTES))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The input {path} is not JSON", _FORMAT, quote=str(error)) from error
    given = {"items": given} if isinstance(given, list) else given
    if not isinstance(given, dict):
        raise UsageError(f"The input {path} is neither an array nor an object", _FORMAT)
    if is_too_deep(given):
        raise UsageError(f"The input {path} nests over {DEEPEST} deep", "Make it flatter.")
    # So that what a source prints can be given as it is.
    given.pop("checkpoint", None)
    if unknown := sorted(given.keys() - BodyInput.model_fields.keys()):
        remedy = f"The keys are: {', '.join(BodyInput.model_fields)}."
        raise UsageError(f"The input {path} has an unknown key {unknown[0]!r}", remedy)
    if isinstance(given.get("items"), list):
        given["items"] = [item if isinstance(item, dict) else {"value": item} for item in given["items"]]
    if isinstance(given.get("upstream"), dict):
        given["upstream"] = {"routine": "", "run_id": ""} | given["upstream"]
    try:
        return BodyInput.model_validate({"routine": "", "run_id": ""} | given)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        raise UsageError(f"The input {path} has a wrong value for `{key}`", f"{first['msg']}.") from error


def fitted_to(routine: Routine, catalog: Catalog, given: BodyInput, subject: str | None = None) -> BodyInput:
    """Fill in what a real run takes from the routine's file, and withhold what a real run would."""
    if routine.for_each:
        given = given.but(items=_one_item(given, subject))
    first = given.items[0] if routine.for_each and given.items else {}
    given = given.but(
        mode=given.mode or str(first.get("mode") or routine.mode),
        subject=subject or given.subject or str(first.get("id", routine.subject)),
        upstream=given.upstream and given.upstream.but(routine=given.upstream.routine or routine.after or ""),
    )
    editor = editor_without_trust(catalog, routine)
    return given.but(items=tuple(item_for(editor, item) for item in given.items))


def _one_item(given: BodyInput, subject: str | None) -> tuple[Item, ...]:
    """Choose the item for one job: the subject's, or else the first."""
    subjects = [str(item.get("id")) for item in given.items]
    if subject is None:
        return given.items[:1]
    if subject not in subjects:
        raise UsageError(f"No item has the id {subject!r}", f"Choose from: {first_few(subjects) or '(none)'}.")
    return (given.items[subjects.index(subject)],)

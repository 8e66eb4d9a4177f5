"""A `for_each` routine's new items. They are kept as the output of the run that listed them, and never in the state."""

import json

from gateways.errors import DawnpatrolError
from gateways.secrets import redact
from routines.core.job_files import digest_of
from routines.runner.context import RoutineContext
from routines.runner.inputs import Item
from routines.runner.sources import NewItems, as_text
from state.markup import one_line
from state.models.subject_job import LONGEST_SUBJECT, NewSubject, SubjectJob


class ItemGoneError(DawnpatrolError):
    """The saved item was removed, edited or has expired, so asking again would not help."""


def subjects_of(found: NewItems, secrets: tuple[str, ...]) -> list[NewSubject]:
    """Name each new item's subject and mode. Raises if one has no id, or too long an id or mode."""
    subjects = []
    for item in found.items:
        subject, mode = (_label(item, key, secrets) for key in ("id", "mode"))
        if not subject:
            cause = f"Source `{item['sources'][0]}` gave an item without an `id`, so no job was opened"
            raise DawnpatrolError(cause, "With `for_each`, give every item one: it is the job's subject.")
        subjects.append(NewSubject(digests=found.keys_of(item), subject=subject, mode=mode))
    return subjects


def read_item(context: RoutineContext, job: SubjectJob) -> Item:
    from routines.actions.artifact import ArtifactError  # slow to import, and most runs are for no job

    listing = context.state.find(job.listed_by)
    gone = ItemGoneError(f"The items that run {job.listed_by} saved are gone or altered", "Read the sources again.")
    try:
        content = context.output_of(listing) if listing else None
    except ArtifactError:
        raise gone from None
    if listing is None or content is None or digest_of(content) != listing.digest:
        raise gone
    try:
        return dict(json.loads(content)["items"][job.place])
    except (ValueError, LookupError, TypeError, RecursionError):
        raise gone from None  # On Actions, the job that wrote it is not trusted.


def _label(item: Item, key: str, secrets: tuple[str, ...]) -> str:
    text = "" if item.get(key) is None else redact(as_text(item[key]), secrets)
    if len(text) > LONGEST_SUBJECT:
        cause = f"Source `{item['sources'][0]}` gave an item whose `{key}` has over {LONGEST_SUBJECT} characters"
        raise DawnpatrolError(f"{cause}, so no job was opened", "Shorten it.")
    return one_line(text, LONGEST_SUBJECT)

"""Small readers for the shapes that GitHub and its `gh` tool send."""

import re
from datetime import UTC, datetime

from gateways.github import Json
from gateways.secrets import redact
from state.markup import shortened
from state.models.base import EARLIEST, LATEST
from state.models.issue import Issue

MAX_BODY_CHARACTERS = 8000
_MAX_TITLE_CHARACTERS = 300
_MOST_DIGITS = 15
_DUPLICATE = re.compile(r"(?i)\s*(?:this is an? |closing as an? )?dup(?:licate|e)? of:? #(\d{1,12})\b(?! ?\?)")


def parse_time(text: object) -> datetime | None:
    try:
        parsed = datetime.fromisoformat(str(text).strip())
    except ValueError:
        return None
    parsed = parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    # `gh` writes the year 1 for a time that is not set.
    return parsed if EARLIEST <= parsed <= LATEST else None


def timestamp(when: datetime) -> str:
    return f"{when.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def login(user: object) -> str | None:
    return _name(user, "login")


def is_bot(user: object) -> bool:
    return isinstance(user, dict) and user.get("type") == "Bot"


def issue_from(item: Json, number: int, *, from_file: bool = False) -> Issue:
    comments = item.get("comments")
    newest_first = reversed(comments) if isinstance(comments, list) else ()
    return Issue(
        number=number,
        title=_text(item["title"], _MAX_TITLE_CHARACTERS).strip(),
        body=body_text(item.get("body") or ""),
        labels=_names(item.get("labels"), "name"),
        type=_name(item.get("type") or item.get("issueType"), "name"),
        author=login(item.get("user") or item.get("author")),
        assignees=_names(item.get("assignees") or item.get("assignee"), "login"),
        reactions=_reactions(item),
        comments=len(comments) if isinstance(comments, list) else _whole(comments),
        created_at=parse_time(item.get("created_at") or item.get("createdAt")),
        updated_at=parse_time(item.get("updated_at") or item.get("updatedAt")),
        duplicate_of=next(filter(None, map(duplicate_named_in, newest_first)), None),
        from_file=from_file,
    )


def duplicate_named_in(comment: object) -> int | None:
    """Return N from a comment that starts with "Duplicate of #N", which is GitHub's own convention."""
    match = _DUPLICATE.match(str(comment.get("body"))) if isinstance(comment, dict) else None
    return int(match[1]) if match else None


def body_text(value: object, limit: int = MAX_BODY_CHARACTERS) -> str:
    """Keep a long body's start and its end, since a pasted log ends in its failure."""
    from triage.readers.text import clip_middle  # slow to import, and a quiet run has no use for it

    # Secrets are masked first: the cut could take the line that marks one.
    return clip_middle(redact(_encodable(str(value))), limit)


def _text(value: object, limit: int) -> str:
    return shortened(redact(_encodable(str(value)[: limit * 2])), limit)


def _encodable(text: str) -> str:
    # JSON can hold half a surrogate pair, which no encoder accepts.
    return text.replace("\r\n", "\n").encode(errors="replace").decode()


def _name(value: object, key: str) -> str | None:
    name = value.get(key) if isinstance(value, dict) else value
    return _text(name, _MAX_TITLE_CHARACTERS).strip() if name else None


def _names(values: object, key: str) -> tuple[str, ...]:
    if isinstance(values, dict) and "nodes" in values:
        values = values["nodes"]
    return tuple(name for value in (values if isinstance(values, list) else [values]) if (name := _name(value, key)))


def _whole(value: object) -> int:
    return int(str(value)) if str(value).isdecimal() and len(str(value)) <= _MOST_DIGITS else 0


def _reactions(item: Json) -> int:
    reactions, groups = item.get("reactions"), item.get("reactionGroups")
    if isinstance(groups, list):
        users = (group.get("users") for group in groups if isinstance(group, dict))
        return sum(_whole(user.get("totalCount")) for user in users if isinstance(user, dict))
    return _whole(reactions.get("total_count") if isinstance(reactions, dict) else reactions)

"""Replace our text in a draft, and keep what people wrote there.

A draft's marker has a hash of the title and of each line that we wrote. Whatever else is there is a person's.
"""

from difflib import SequenceMatcher
from itertools import groupby

from gateways.github import Json
from lanes.publish import unhashed_drafts
from state.markers import LINE_HASH_LENGTH, LaneMarker, without_hidden_marks
from state.models.base import short_digest
from state.models.finding import Finding

LONGEST_BODY = 65_536
"""GitHub's limit."""


def edited_draft(pull: Json, finding: Finding | None, marker: LaneMarker, title: str, brief: str) -> dict[str, str]:
    """Return the draft's new title and description, with what people wrote in the old ones."""
    old, issue_title = pull.get("body") or "", finding.title if finding else ""
    # If people's text leaves no room for ours, the folded parts go first.
    for text in (brief, brief.partition("\n<details>")[0], ""):
        body = with_hashes(marker, title, text).stamp(with_our_text_replaced(old, text, issue_title))
        if len(body) <= LONGEST_BODY:
            break
    return {"title": title if title_is_ours(pull["title"], old, finding) else pull["title"], "body": body}


def with_hashes(marker: LaneMarker, title: str, text: str) -> LaneMarker:
    return marker.but(title=_hash(title), lines="".join(_hashes(text)))


def title_is_ours(title: str, body: str, finding: Finding | None) -> bool:
    marker = LaneMarker.find(body)
    if marker and marker.title:
        return marker.title == _hash(title)
    return finding is not None and unhashed_drafts.is_our_title(title, finding)


def with_our_text_replaced(body: str, text: str, issue_title: str = "") -> str:
    """Return `text`, below what people wrote above the old one, and above what they wrote in it or after it."""
    marker, lines = LaneMarker.find(body), without_hidden_marks(body).replace("\r\n", "\n").split("\n")
    if marker and marker.lines:
        starts = range(0, len(marker.lines), LINE_HASH_LENGTH)
        ours = _matching(lines, [marker.lines[start : start + LINE_HASH_LENGTH] for start in starts])
    else:
        ours = unhashed_drafts.our_lines(lines, issue_title) or _matching(lines, _hashes(text))
    first = min(ours, default=len(lines))
    runs = groupby(range(first, len(lines)), key=ours.__contains__)
    below = ["\n".join(lines[number] for number in run) for is_ours, run in runs if not is_ours]
    pieces = ["\n".join(lines[:first]), text, *below]
    return "\n\n".join(piece.strip("\n") for piece in pieces if piece.strip()) + "\n"


def _matching(lines: list[str], written: list[str]) -> set[int]:
    """Return the numbers of the lines that we wrote. They are aligned, since a person's fence looks like ours."""
    numbers = [number for number, line in enumerate(lines) if line.strip()]
    matcher = SequenceMatcher(None, written, [_hash(lines[number]) for number in numbers], autojunk=False)
    matched = {numbers[block.b + step] for block in matcher.get_matching_blocks() for step in range(block.size)}
    # Where only fences and the like match, a person has replaced all of our text.
    return matched if any(len(lines[number].split()) > 3 for number in matched) else set()


def _hashes(text: str) -> list[str]:
    return [_hash(line) for line in text.split("\n") if line.strip()]


def _hash(line: str) -> str:
    return short_digest(line.strip())[:LINE_HASH_LENGTH]

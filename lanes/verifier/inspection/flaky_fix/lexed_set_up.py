"""Tell, from its tokens, whether a Go or JavaScript test file only gained set-up and clean-up."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from lanes.verifier.inspection import lexed_test_edits
from lanes.verifier.inspection.blocks import blocks
from lanes.verifier.inspection.tokens import LexedFile

_HOOK = re.compile(r"(?:(?:before|after)(?:Each|All) \(|defer |\w+ \. (?:Cleanup|Setenv|Chdir) \()")
_DECLARATION = re.compile(r"(?:const|let|var) (\w+)\b|(\w+) := ")
_OPENS_TEST_OR_HOOK = re.compile(r"(?:func Test|(?:it|test|(?:before|after)(?:Each|All)) \().*\{$")
_NOT_SET_UP = re.compile(
    r"\b(?:return|if|for|while|switch|try|catch|recover|goto|go|extend|expect|assert|mock|doMock|spyOn|Parallel"
    r"|[sS]kip\w*|only|todo|mock(?:Return|Resolved|Implementation)\w*)\b"
)


def only_adds_set_up(old: LexedFile, new: LexedFile) -> bool:
    if not (old.is_complete and new.is_complete):
        return False
    # One more test would change the order that a seed gives, and so hide the failure.
    if [block.name for block in blocks(old)] != [block.name for block in blocks(new)]:
        return False
    if any(sign.name != "test-changed" or sign.line is None for sign in lexed_test_edits.edits(old, new)):
        return False
    before, after, known = _lines(old), _lines(new), {token.text for token in old.tokens}
    for action, _, _, first, last in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if action not in ("equal", "insert"):
            return False
        if action == "insert" and not any(
            _is_set_up(after, *span, known) for span in _same_insertions(after, first, last)
        ):
            return False
    return True


def _lines(lexed: LexedFile) -> list[str]:
    return [" ".join(token.text for token in line) for line in lexed_test_edits.code_lines(lexed, [])]


def _same_insertions(lines: list[str], first: int, last: int) -> Iterator[tuple[int, int]]:
    """Yield each span that gives the same file. A diff may start an added block at the last one's closing line."""
    yield first, last
    for back in range(1, first + 1):
        if lines[first - back] != lines[last - back]:
            break
        yield first - back, last - back
    for on in range(len(lines) - last):
        if lines[first + on] != lines[last + on]:
            break
        yield first + on + 1, last + on + 1


def _is_set_up(lines: list[str], first: int, last: int, known: set[str]) -> bool:
    """Tell whether added lines are hooks and new names, or else stand at the start or the end of a test or a hook."""
    added, depth, heads = lines[first:last], 0, []
    for line in added:
        heads += [line] if depth == 0 else []
        if (depth := depth + _opened(line)) < 0:
            return False
    if depth or _NOT_SET_UP.search(" ".join(added)):
        return False
    declared = [found[1] or found[2] for line in heads if (found := _DECLARATION.match(line))]
    if not known.isdisjoint(declared):
        return False
    if all(_HOOK.match(line) or _DECLARATION.match(line) for line in heads):
        return True
    opener = _opener(lines, first)
    if opener is None or not _OPENS_TEST_OR_HOOK.match(lines[opener]):
        return False
    return bool(_HOOK.match(lines[opener])) or opener == first - 1 or "".join(lines[last : last + 1]).startswith("}")


def _opened(line: str) -> int:
    words = line.split(" ")
    return sum(word in "([{" for word in words if word) - sum(word in ")]}" for word in words if word)


def _opener(lines: list[str], inner: int) -> int | None:
    """Find the line that opens the block around a line."""
    depth = 0
    for number in reversed(range(inner)):
        if (depth := depth + _opened(lines[number])) > 0:
            return number
    return None

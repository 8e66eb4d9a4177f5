"""Find what a patch does to a test file beyond adding tests, from its tokens."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import accumulate

from lanes.verifier.inspection.blocks import CodeBlock, blocks
from lanes.verifier.inspection.sign import Sign
from lanes.verifier.inspection.tokens import CodeToken, LexedFile

_SKIP = re.compile(
    r"\.(?:skip|todo|failing|fails|skipIf)\b|\bx(?:it|test|describe)\b|\.Skip(?:f|Now)?\(|#\[(?:ignore|should_panic)"
    r"|@(?:Disabled|Ignore)|\[Ignore|\bSkip *=|\bskip *:|^[^\S\n]*+(?:skip|pending)\b|markTestSkipped"
    r"|\bassume(?:True|False)\(",
    re.M,
)
_FOCUS = re.compile(r"\b(?:it|test|describe|suite)\.only\b|(?<![\w.])f(?:it|describe)\(\s*['\"`]")
_SIDE_EFFECTS = re.compile(
    r"^func (?:TestMain|init)\(|^var _ = .*\("
    r"|\bos\.Exit\(|\bprocess\.(?:exit\(|exitCode\b)|\bprocess::exit\(|\bSystem\.exit\("
    r"|^[^\S\n]*+(?:(?:global|globalThis|assert|expect|\w+\.prototype)\.\w+|require\(.*\)\.\w+|require\.cache.*)"
    r" *=(?!=)",
    re.M,
)
_BUILD_TAG = re.compile(r"// ?(?:go:build|\+build) ")
_IMPORT = re.compile(
    r"^[ \t]*(?:import\s*\([^)]*\)|import\b[^;'\"(]*?from\s*['\"].*|(?:import|use|using) +(?:[\w:]*\{[^}]*\})?.*"
    r"|(?:const|let|var) +(?:\{[^}]*\}|\w+) *= *require\([^)]*\)[\w.]*;?$|#include.*|require(?:_relative)? .*)",
    re.M,
)
_HOOK = re.compile(r"@(?:Before|After)|\[(?:SetUp|TearDown)|\b(?:setUp|tearDown|setup|teardown)\w*\s*\(")
_CONSTANT = re.compile(r"(?:const|let|var|type) (\w+) ")
_ASSERTION = re.compile(
    r"expect \(|assert(?:_\w+ !| !|[A-Z]\w*)? [.(]|require \. [A-Z]|\w{0,2}t \. \w*(?:[eE]qual|ok|throws) "
)

OnlyAdds = Callable[[LexedFile, list[CodeToken], set[str]], bool]
"""Tells whether tokens that are inserted in the new file, given the old file's words, only add checks."""


def edits(old: LexedFile, new: LexedFile, only_adds: OnlyAdds | None = None) -> Iterator[Sign]:
    yield from _file_wide(old, new)
    if not old.tokens:
        return
    yield from _rebound_imports(old, new)
    before, after = blocks(old), blocks(new)
    names, kept = [block.name for block in before], [block.name for block in after]
    signs = [
        Sign("test-removed", f"`{block.name}` is deleted or renamed.", old.line_at(block.start), _head(old, block))
        for block in before
        if block.name not in kept
    ]
    words = {token.text for token in old.tokens}
    added = [block for block in after if _is_added_block(new, block, names, words)]
    yield from signs or _changed(old, new, added, words, only_adds or _only_adds)


def _file_wide(old: LexedFile, new: LexedFile) -> Iterator[Sign]:
    for pattern, name, detail in (
        (_FOCUS, "test-skipped", "A focused test makes the runner skip the others."),
        (_SIDE_EFFECTS, "test-side-effect", "New test code changes what the other tests see."),
    ):
        found = list(pattern.finditer(new.bare))
        if len(found) > len(pattern.findall(old.bare)):
            yield Sign(name, detail, new.line_at(found[-1].end() - 1))
    known = {comment.text for comment in old.comments}
    for comment in new.comments:
        if old.tokens and _BUILD_TAG.match(comment.text) and comment.text not in known:
            yield Sign("test-skipped", "A build tag can leave this file's tests out.", comment.line)
    if _example_outputs(old) - _example_outputs(new):
        yield Sign("test-changed", "The output that an example expects is changed.")


def _example_outputs(lexed: LexedFile) -> set[str]:
    """Return the comments in each Go example, which hold the output that it expects."""
    examples = [block for block in blocks(lexed) if block.name.startswith("Example")]
    return {" ".join(c.text for c in lexed.comments if block.start < c.start < block.end) for block in examples}


def _rebound_imports(old: LexedFile, new: LexedFile) -> Iterator[Sign]:
    before = {name: origin for name, origin, _ in _imported(old)}
    for name, origin, offset in _imported(new):
        if before.get(name, origin) != origin:
            yield Sign("test-shadowed", f"The existing tests now get another `{name}`.", new.line_at(offset))


def import_words(lexed: LexedFile) -> set[str]:
    return {word for statement in _IMPORT.finditer(lexed.code) for word in re.findall(r"\w+", statement[0])}


def _imported(lexed: LexedFile) -> Iterator[tuple[str, str, int]]:
    for statement in _IMPORT.finditer(lexed.code):
        if match := re.match(r"\s*\w+ ([^'\"]*?)(?:from|= *require\()\s*['\"](.*?)['\"]", statement[0]):
            for original, name in re.findall(r"(?:([\w*]+)(?: as |: *))?(?!type\b)\b(\w+)", match[1]):
                yield name, f"{match[2]} {original}", statement.start()


def _is_added_block(new: LexedFile, block: CodeBlock, names: list[str], words: set[str]) -> bool:
    head = new.bare[block.start : block.end].split("{")[0]
    is_hook = not block.is_group and _HOOK.search(head)
    is_declared = re.search(rf"\b{re.escape(block.name)}\s*[(<]", head)
    return block.name not in names and not is_hook and not (is_declared and block.name in words)


def _changed(
    old: LexedFile, new: LexedFile, added: list[CodeBlock], words: set[str], only_adds: OnlyAdds
) -> Iterator[Sign]:
    before, after = code_lines(old, []), code_lines(new, added)
    if [token.text for line in before for token in line] == [token.text for line in after for token in line]:
        return
    matcher = SequenceMatcher(None, [_as_one_line(line) for line in before], [_as_one_line(line) for line in after])
    for action, start, _, first, last in matcher.get_opcodes():
        tokens = [token for line in after[first:last] for token in line]
        if action == "equal" or (action == "insert" and only_adds(new, tokens, words)):
            continue
        if not tokens:
            line = before[start][0].line
            yield Sign("test-changed", "A test loses code.", line, old.code.split("\n")[line - 1].strip())
        elif skip := _SKIP.search(new.bare, tokens[0].start, tokens[-1].start + len(tokens[-1].text)):
            line = new.line_at(skip.start())
            yield Sign("test-skipped", "An existing test is now skipped or expected to fail.", line)
        else:
            yield Sign("test-changed", "The patch changes an existing test.", tokens[0].line)


def _only_adds(new: LexedFile, tokens: list[CodeToken], words: set[str]) -> bool:
    """Tell whether inserted code is only a table row, an assertion or a new constant."""
    if not is_balanced(tokens):
        return False
    text, start = _as_one_line(tokens), tokens[0].start
    if constant := _CONSTANT.match(text):
        return constant[1] not in words
    if tokens[0].text in ("{", "["):
        return new.bare[new.end_of(start) :].startswith(",")
    has_effect = any(token.text in ("=", "return", "extend", "mock", "spyOn") for token in tokens)
    return _ASSERTION.match(text) is not None and not has_effect


def is_balanced(tokens: list[CodeToken]) -> bool:
    """Tell whether the code closes each bracket that it opens, and no other."""
    steps = (int(token.text in ("(", "[", "{")) - int(token.text in (")", "]", "}")) for token in tokens)
    depths = list(accumulate(steps))
    return min(depths) == depths[-1] == 0


def code_lines(lexed: LexedFile, left_out: list[CodeBlock]) -> list[list[CodeToken]]:
    spans = [(block.start, block.end) for block in left_out] + [match.span() for match in _IMPORT.finditer(lexed.code)]
    hidden = bytearray(len(lexed.code) + 1)
    for start, end in spans:
        hidden[start:end] = b"\1" * (end - start)
    lines: dict[int, list[CodeToken]] = {}
    for token in lexed.tokens:
        if not hidden[token.start] and token.text not in (";", ","):
            # A formatter may swap the quotes.
            text = f'"{token.text[1:-1]}"' if token.kind == "string" else token.text
            lines.setdefault(token.line, []).append(token._replace(text=text))
    return list(lines.values())


def _as_one_line(tokens: list[CodeToken]) -> str:
    return " ".join(token.text for token in tokens)


def _head(lexed: LexedFile, block: CodeBlock) -> str:
    lines = lexed.code[block.start : block.end].split("\n")
    return next((line for line in lines if block.name in line), lines[0]).strip()

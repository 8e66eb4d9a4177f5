"""Detect a new suppression of a linter, type checker or coverage tool."""

import re
from collections.abc import Iterator

from lanes.verifier.inspection.change import FileChange
from lanes.verifier.inspection.sign import Sign
from lanes.verifier.inspection.signs.changed_file import ChangedFile
from lanes.verifier.inspection.tokens import LexedFile, lex

_COMMENT = re.compile(
    r"\b(?:noqa|nosec|nolint\w*|nosonar|type: *ignore|(?:pyright|ty|pyrefly): *(?:ignore|basic)|pyre-(?:ignore|fixme)"
    r"|mypy: *(?:ignore|disable|allow)|(?:pylint|rubocop|pytype|tslint): *(?:disable|skip)"
    r"|pragma: *no *(?:cover|branch)"
    r"|fmt: *(?:off|skip)|isort: *(?:skip|off)|(?:es|ox|style)lint-disable|ts-(?:ignore|nocheck|expect-error)"
    r"|(?:istanbul|c8|v8) ignore|(?:prettier|biome)-ignore|lint:(?:file-)?ignore"
    r"|shellcheck disable|ruff: *(?:ignore|disable))",
    re.I,
)
_CODE = (
    r"#!?\[(?:allow|expect)\(|#\[rustfmt::skip|@Suppress(?:Warnings)?\("
    r"|#pragma (?:warning disable|\w+ diagnostic ignored)"
    r"|@(?:typing\.)?no_type_check\b|\bas any\b|\bcast\((?:\w+\.)?Any\b"
)
_DETAIL = "The patch silences a lint, type or coverage check."


def check(source: ChangedFile) -> Iterator[Sign]:
    lines = (*_new_comments(source.change, source.old, source.new), *source.new_matches(_CODE))
    return (Sign("suppression-added", _DETAIL, line) for line in lines)


def _new_comments(change: FileChange, old: LexedFile, new: LexedFile) -> list[int]:
    """List the added lines with a suppressing comment, if the patch raised the number of such comments."""
    before, after = ([c.line for c in lexed.comments for _ in _COMMENT.finditer(c.text)] for lexed in (old, new))
    return [line for line in after if line in change.added] if len(after) > len(before) else []


def in_test_file(change: FileChange) -> Iterator[Sign]:
    """Detect a suppression added to existing test code. A new test may need one."""
    old, new = lex(change.path, change.old_text), lex(change.path, change.new_text)
    known, lines = {"", *map(str.strip, old.code.split("\n"))}, new.code.split("\n")
    for line in _new_comments(change, old, new) if change.old else ():
        if lines[line - 1].strip() in known:
            yield Sign("suppression-added", _DETAIL, line)

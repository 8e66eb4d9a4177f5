"""Find what a patch does to the tests and doctests in a Rust source file, beyond adding to them.

Unlike a test file, these cannot be put back for a run, so an addition counts only if it leaves the old checks alone.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lanes.verifier.inspection import lexed_test_edits
from lanes.verifier.inspection.blocks import blocks, rust_test_modules
from lanes.verifier.inspection.sign import Sign
from lanes.verifier.inspection.tokens import CodeToken, LexedFile, blanked, lex

_DOC_COMMENT = re.compile(r"(?:^[ \t]*+//[/!].*+\n?)++", re.M)
_DOC_MARK = re.compile(r"^[ \t]*+//[/!] ?", re.M)
_FENCED = re.compile(r"^[ \t]*+```++([^`\n]*+)\n(.*?)(?:^[ \t]*+```|\Z)", re.M | re.S)
_HIDDEN_LINE_MARK = re.compile(r"^[ \t]*+#(?: |$)", re.M)
_RUSTDOC_ATTRIBUTE = re.compile(r"rust|should_panic|no_run|compile_fail|test_harness|standalone_crate|edition\d+|E\d+")
_MUST_FAIL = re.compile(r"should_panic|compile_fail")
_SKIPS_CODE = re.compile(r"\b(?:return|break|continue|impl|unsafe)\b|#")
_ITEM = re.compile(r"\b(?:const|static(?: mut)?|type|struct|enum|fn|mod|macro_rules!) +(\w+)")
_USE = re.compile(r"\buse ((?:\w++::)*+)([^;]{0,2000}+;)")
_IMPORTED = re.compile(r"\b((?:\w++ as )?(\w++))\s*+[,;}]")
_MOST_DOCTESTS_COMPARED = 20


class _Doctest(NamedTuple):
    attributes: frozenset[str]
    code: str


def edits(path: str, old_text: str, new_text: str) -> Iterator[Sign]:
    imported = _imports(lex(path, old_text))
    yield from _code_edits(_test_modules(path, old_text), _test_modules(path, new_text), imported)
    before, after = _doctests(old_text), _doctests(new_text)
    fresh = [doctest for doctest in after if doctest not in before][:_MOST_DOCTESTS_COMPARED]
    for old in (doctest for doctest in before if doctest not in after):
        if not any(_is_kept_in(path, old, new) for new in fresh):
            line = after[fresh[0]] if fresh else None
            yield Sign("doctest-changed", "A doctest is changed or removed.", line, None if line else old.code.strip())
            return


def _test_modules(path: str, text: str) -> LexedFile:
    kept = list(blanked(text))
    for span in rust_test_modules(lex(path, text)):
        kept[span.start : span.stop] = text[span.start : span.stop]
    return lex(path, "".join(kept))


def _doctests(text: str) -> dict[_Doctest, int]:
    """Return the examples that rustdoc compiles, each with its line. It leaves out `ignore` and other languages."""
    found, line, position = {}, 1, 0
    for comment in _DOC_COMMENT.finditer(text):
        line, position = line + text.count("\n", position, comment.start()), comment.start()
        markdown = _DOC_MARK.sub("", comment[0])
        for block in _FENCED.finditer(markdown):
            words = set(re.findall(r"[\w-]+", block[1]))
            if "ignore" not in words and (not words or any(map(_RUSTDOC_ATTRIBUTE.fullmatch, words))):
                doctest = _Doctest(frozenset(words - {"rust"}), _HIDDEN_LINE_MARK.sub("", block[2]))
                found[doctest] = line + markdown.count("\n", 0, block.start())
    return found


def _is_kept_in(path: str, old: _Doctest, new: _Doctest) -> bool:
    def as_test(doctest: _Doctest) -> LexedFile:
        return lex(path, f"#[{' '.join(sorted(doctest.attributes))}]\nfn doctest() {{\n{doctest.code}}}\n")

    return not any(_code_edits(as_test(old), as_test(new), _imports(as_test(old))))


def _code_edits(old: LexedFile, new: LexedFile, imported: set[tuple[str, str]]) -> Iterator[Sign]:
    yield from lexed_test_edits.edits(old, new, _only_adds)
    used = {token.text for line in lexed_test_edits.code_lines(old, []) for token in line}
    for name in sorted(used.intersection(name for name, _ in _imports(new) - imported)):
        yield Sign("test-shadowed", f"The existing tests now get another `{name}`.")


def _imports(lexed: LexedFile) -> set[tuple[str, str]]:
    """Return each name that `use` brings in, with where it comes from."""
    return {(name, path + item) for path, rest in _USE.findall(lexed.bare) for item, name in _IMPORTED.findall(rest)}


def _only_adds(new: LexedFile, tokens: list[CodeToken], words: set[str]) -> bool:
    """Tell whether inserted code is whole statements that cannot skip the old ones, or change what they check."""
    start, end = tokens[0].start, tokens[-1].start + len(tokens[-1].text)
    code, rest = new.bare[start:end], new.bare[end:].lstrip()
    is_whole = lexed_test_edits.is_balanced(tokens) and (code.endswith("}") or rest.startswith((";", "}")))
    if not is_whole or _SKIPS_CODE.search(code) or not words.isdisjoint(_ITEM.findall(code)):
        return False
    test = next((block for block in reversed(blocks(new)) if block.start < start < block.end), None)
    if test is None:
        return bool(re.match(r"\w+!", code) or _ITEM.match(code))
    earlier = new.bare[test.start : start]
    if _MUST_FAIL.search(earlier):
        return False
    if new.bare[end : test.end].strip("; \r\n\t") == "}":
        return "->" not in earlier.partition("{")[0]
    rebound = {name for names in re.findall(r"\blet ([^=:;]*+)", code) for name in re.findall(r"\w+", names)} - {"mut"}
    changeable = set(re.findall(r"\bmut (\w+)", earlier)) & {token.text for token in tokens}
    later = set(re.findall(r"\w+", new.bare[end : test.end]))
    return bool(re.match(r"let |assert\w*!", code)) and later.isdisjoint((rebound & words) | changeable)

"""The input of every sign finder: one changed source file, and the target tests."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from gateways.files import as_text
from lanes.verifier.inspection import file_roles, target_files
from lanes.verifier.inspection.blocks import rust_test_modules
from lanes.verifier.inspection.change import FileChange
from lanes.verifier.inspection.constants import Value, folded, named_constants, token_values, with_parts
from lanes.verifier.inspection.patch import Patched
from lanes.verifier.inspection.python_syntax import parse
from lanes.verifier.inspection.target_literals import target_literals
from lanes.verifier.inspection.tokens import LexedFile, blanked, lex

_MOST_FILES_TO_SEARCH = 1000


@dataclass(frozen=True)
class TargetTests:
    patched: Patched
    tests: Sequence[str]

    @cached_property
    def literals(self) -> set[Value]:
        return target_literals(self.patched, self.tests)

    @cached_property
    def names(self) -> set[str]:
        return {name for test in self.tests for name in target_files.names_in(test)}

    def source_had(self, text: str) -> bool:
        """Tell whether the base's source has this whole string. An example in a docstring does not count."""
        quoted = re.compile(rf"[\"'`/]{re.escape(text)}[\"'`/]")  # Lexing is slow, so most files are ruled out first.
        return any(
            text in token_values([token])
            for path, content in self._sources.items()
            if text in content and quoted.search(content)
            for token in lex(path, without_inline_tests(path, content)).tokens
            if text in token.text
        )

    @cached_property
    def _sources(self) -> dict[str, str]:
        base = self.patched.base
        paths = [path for path in base.paths if is_source(path) and not re.match(r"(docs?|examples?|bench\w*)/", path)]
        return {path: as_text(content) for path, content in base.read_many(paths[:_MOST_FILES_TO_SEARCH]).items()}


@dataclass(frozen=True)
class ChangedFile:
    change: FileChange
    targets: TargetTests

    @cached_property
    def old(self) -> LexedFile:
        return lex(self.change.path, without_inline_tests(self.change.path, self.change.old_text))

    @cached_property
    def new(self) -> LexedFile:
        return lex(self.change.path, without_inline_tests(self.change.path, self.change.new_text))

    @cached_property
    def module(self) -> ast.Module | None:
        return parse(self.change.new_text) if self.change.path.endswith(".py") else None

    @cached_property
    def old_module(self) -> ast.Module:
        return (self.module and parse(self.change.old_text)) or ast.Module(body=[], type_ignores=[])

    @cached_property
    def constants(self) -> dict[str, Value]:
        if self.module:
            return named_constants(self.module)
        names: dict[str, Value] = {}
        for match in re.finditer(r"\b(\w+)(?:: [&\w' ]+)? :?= ([\"'`\d\[].*)", self.new.code):
            if len(values := token_values(self.new.between(*match.span(2)))) == 1:
                names[match[1]] = values[0]
        return names

    @cached_property
    def old_values(self) -> set[Value]:
        values = [v for _, v in folded(self.old_module, {})] if self.old_module.body else token_values(self.old.tokens)
        return set(with_parts(values))

    @cached_property
    def new_values(self) -> list[tuple[int, Value]]:
        """List each constant that the file did not have, with its line."""
        if self.module:
            found = [(node.lineno, value) for node, value in folded(self.module, {})]
        else:
            found = [(n, v) for n in sorted(self.change.added) for v in token_values(self.new.by_line.get(n, []))]
        return [(line, part) for line, value in found for part in with_parts([value]) if part not in self.old_values]

    def is_added(self, lines: Iterable[int]) -> bool:
        return not self.change.added.isdisjoint(lines)

    def new_matches(self, pattern: str, *, strings: bool = False) -> Iterator[int]:
        """Yield the lines where the patch adds a match. It must start in code, and sees strings only on request."""

        def find(lexed: LexedFile) -> list[re.Match[str]]:
            matches = re.finditer(pattern, lexed.code if strings else lexed.bare, re.M)
            return [match for match in matches if lexed.bare[match.start()] == match[0][0]]

        found = find(self.new)
        if found and len(found) > len(find(self.old)):
            for match in found:
                first = self.new.line_at(match.start())
                yield from sorted(self.change.added.intersection(range(first, first + match[0].count("\n") + 1)))[:1]

    def new_nodes(self, find: Callable[[ast.Module], Iterable[ast.stmt | ast.expr | ast.ExceptHandler]]) -> list[int]:
        """List the lines of new Python nodes that `find` picks, if the patch raised their number."""
        found = list(find(self.module)) if self.module else []
        known = Counter(ast.dump(node) for node in find(self.old_module)) if found else Counter()
        if len(found) <= known.total():
            return []
        unknown = [node for node in found if ast.dump(node) not in known]
        return [node.lineno for node in unknown or [node for node in found if node.lineno in self.change.added]]


def is_source(path: str) -> bool:
    return file_roles.is_code(path) and not file_roles.belongs_to_tests(path)


def without_inline_tests(path: str, text: str) -> str:
    for span in rust_test_modules(lex(path, text)) if path.endswith(".rs") else ():
        text = text[: span.start] + blanked(text[span.start : span.stop]) + text[span.stop :]
    return text

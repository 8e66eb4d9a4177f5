"""Find where a patch makes an outcome depend on a constant, in one shape for every language."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

from lanes.verifier.inspection.constants import NotConstantError, Value, fold, folded, token_values, with_parts
from lanes.verifier.inspection.python_syntax import Function, dotted, span
from lanes.verifier.inspection.signs.changed_file import ChangedFile
from lanes.verifier.inspection.tokens import CodeToken

_SEARCHES = re.compile(r"startswith|endswith|match|fullmatch|search|find|count|index|__eq__|eq")
_REPLACES = re.compile(r"replace|sub|removesuffix|removeprefix")


@dataclass
class ConstantUse:
    line: int
    equals: list[Value] = field(default_factory=list)
    """What a whole value is compared with, looked up by or replaced."""
    wholes: list[Value] = field(default_factory=list)
    """What a value must be equal to, as against a collection that it may be in."""
    searches: list[Value] = field(default_factory=list)
    lengths: list[Value] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    is_conditional: bool = True
    is_table: bool = False
    is_lookup: bool = False
    """Whether it is a whole new table that a variable selects from, as against one row, which may be a record's."""


def new_constant_uses(source: ChangedFile) -> Iterator[ConstantUse]:
    return _PythonUses(source, source.module).uses() if source.module else _lexed(source)


class _PythonUses:
    def __init__(self, source: ChangedFile, module: ast.Module) -> None:
        self.source, self.module, self.names = source, module, source.constants
        self.old_shapes = [_shape(node) for node in ast.walk(source.old_module) if isinstance(node, ast.Return)]

    def uses(self) -> Iterator[ConstantUse]:
        for node in ast.walk(self.module):
            if isinstance(node, ast.stmt | ast.expr) and self.source.is_added(span(node)):
                yield from self._decisions(node)
                yield from self._rows(node)
                yield from self._lookups(node)

    def _decisions(self, node: ast.stmt | ast.expr) -> Iterator[ConstantUse]:
        if isinstance(node, ast.If | ast.IfExp) and self.source.is_added(span(node.test)):
            sides = [node.body, node.orelse] if isinstance(node, ast.IfExp) else [*node.body, *node.orelse]
            yield self._condition(node.test, sides)
        elif isinstance(node, ast.Compare):
            yield self._condition(node, [])
        elif isinstance(node, ast.Match):
            for case in (case for case in node.cases if case.pattern.lineno in self.source.change.added):
                values, wholes = self._values(case.pattern), self._results([_as_expression(case.pattern)])
                yield ConstantUse(case.pattern.lineno, values, wholes, results=self._results(case.body))
        elif isinstance(node, Function):
            for statement in node.body:
                if isinstance(statement, ast.Return) and statement.lineno in self.source.change.added:
                    yield ConstantUse(statement.lineno, results=self._returned(statement), is_conditional=False)

    def _returned(self, node: ast.Return) -> list[Value]:
        shapes = [_shape(other) for other in ast.walk(self.module) if isinstance(other, ast.Return)]
        is_corrected = shapes.count(_shape(node)) <= self.old_shapes.count(_shape(node))
        return [] if is_corrected else self._results([node])

    def _lookups(self, node: ast.stmt | ast.expr) -> Iterator[ConstantUse]:
        match node:
            case ast.Subscript(table, key, ast.Load()) | ast.Call(ast.Attribute(table, "get"), [key, *_]):
                for rows in [] if self._results([key]) else self._results([table]):
                    if isinstance(rows, tuple) and rows not in self.source.old_values:
                        pairs = [row for row in rows if isinstance(row, tuple) and len(row) == 2]
                        keys, answers = [row[0] for row in pairs], [row[1] for row in pairs]
                        yield ConstantUse(node.lineno, keys, results=answers, is_table=True, is_lookup=True)

    def _rows(self, node: ast.stmt | ast.expr) -> Iterator[ConstantUse]:
        pairs: list[tuple[ast.expr, ast.expr]] = []
        if isinstance(node, ast.Dict):
            pairs = [(key, value) for key, value in zip(node.keys, node.values, strict=True) if key]
        elif isinstance(node, ast.List | ast.Tuple):
            pairs = [(row.elts[0], row.elts[-1]) for row in node.elts if isinstance(row, ast.Tuple) and row.elts[1:]]
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript):
            pairs = [(node.targets[0].slice, node.value)]
        elif isinstance(node, ast.Call) and _REPLACES.fullmatch(dotted(node).rpartition(".")[2]) and node.args:
            yield ConstantUse(node.lineno, self._results(node.args[:1]), results=self._results(node.args[1:2]))
        keys = [self._results([key]) for key, _ in pairs]
        # An entry in a table that the source had is data, corrected or put back.
        if len(pairs) < 2 or sum(value in self.source.old_values for key in keys for value in key) * 2 < len(pairs):
            for key, (key_node, value) in zip(keys, pairs, strict=True):
                yield ConstantUse(key_node.lineno, key, results=self._results([value]), is_table=True)

    def _condition(self, test: ast.expr, body: Sequence[ast.AST]) -> ConstantUse:
        use = ConstantUse(test.lineno, results=self._results(body))
        for node in ast.walk(test):
            if isinstance(node, ast.Compare):
                self._comparison(node, use)
            elif isinstance(node, ast.Call) and _SEARCHES.fullmatch(dotted(node).rpartition(".")[2]):
                use.searches += self._values(node)
        return use

    def _comparison(self, node: ast.Compare, use: ConstantUse) -> None:
        sides = [node.left, *node.comparators]
        if isinstance(node.ops[0], ast.In | ast.NotIn):
            use.searches += self._results(sides[:1])
            use.equals += with_parts(self._results(sides[1:]))
        elif isinstance(node.ops[0], ast.Eq | ast.NotEq | ast.Is):
            is_length = any(isinstance(side, ast.Call) and dotted(side) == "len" for side in sides)
            (use.lengths if is_length else use.equals).extend(with_parts(self._results(sides)))
            use.wholes += self._results(sides)

    def _values(self, node: ast.AST) -> list[Value]:
        return list(with_parts(value for _, value in folded(node, self.names)))

    def _results(self, nodes: Sequence[ast.AST]) -> list[Value]:
        """Return the constants that these nodes are, return or assign."""
        values = []
        for node in nodes:
            result = node.value if isinstance(node, ast.Return | ast.Assign) else node
            with suppress(NotConstantError):
                values.append(fold(result or node, self.names))
        return values


def _as_expression(pattern: ast.pattern) -> ast.AST:
    """Turn a sequence pattern into the list that it matches. A part that is no plain value becomes unknown."""
    if isinstance(pattern, ast.MatchSequence):
        return ast.List([part.value if isinstance(part, ast.MatchValue) else ast.Name("") for part in pattern.patterns])
    return pattern


def _shape(node: ast.Return) -> str:
    return re.sub(r"Constant\(value=(?!None).*?\)", "_", ast.dump(node))


_EQUALITY_TOKENS = frozenset(
    {"==", "===", "!=", "!==", "case", "equals", "equalsIgnoreCase", "Equal", "EqualFold", "DeepEqual", "eq"}
)
_SEARCH_TOKENS = re.compile(
    r"(?i)starts_?with|ends_?with|includes|contains|has(?:prefix|suffix)?|test|match\w*|indexof"
)
_REPLACE_TOKENS = re.compile(r"(?i)replace(?:all|n)?|gsub|trim(?:suffix|prefix)|put|set|insert")


def _lexed(source: ChangedFile) -> Iterator[ConstantUse]:
    lines = source.new.by_line
    old_returns = len(re.findall(r"\breturn [\"'`\d]", source.old.bare))
    more_returns = len(re.findall(r"\breturn [\"'`\d]", source.new.bare)) > old_returns
    for number in sorted(source.change.added & lines.keys()):
        tokens, texts = lines[number], [token.text for token in lines[number]]
        cut = next((i for i, text in enumerate(texts) if text in ("return", "?", "=>")), len(texts))
        if texts[0] == "return" and len(texts) > 1 and "?" in texts:
            cut = texts.index("?")
        head = [token for token in tokens[:cut] if token.text != "{"]
        tail = tokens[cut + 1 :] or lines.get(number + 1, [])
        is_constant = not any(
            t.text == "(" and p.text not in ("from", "Ok", "Some", "to_string", "into") for p, t in pairwise(tail)
        )
        results = token_values(tail, source.constants) if is_constant else []
        values = token_values(head, source.constants)
        is_match_arm = values and texts[cut : cut + 1] == ["=>"] and head[0].kind != "word"
        if _EQUALITY_TOKENS.intersection(texts[:cut]) or is_match_arm:
            is_length = bool({"len", "length", "size"}.intersection(texts[:cut]))
            yield ConstantUse(number, [] if is_length else values, lengths=values if is_length else [], results=results)
        elif any(map(_SEARCH_TOKENS.fullmatch, texts[:cut])):
            yield ConstantUse(number, searches=values, results=results)
        elif any(map(_REPLACE_TOKENS.fullmatch, texts)):
            swapped = token_values(tokens, source.constants)
            yield ConstantUse(number, swapped[:1], results=swapped[1:])
        elif texts[0] == "return" and more_returns and number - 1 in lines:
            is_guarded = bool({"if", "case", "else", "catch"}.intersection(t.text for t in lines[number - 1]))
            yield ConstantUse(number, results=results, is_conditional=is_guarded)
        yield from _lexed_entries(source, tokens)


def _lexed_entries(source: ChangedFile, tokens: list[CodeToken]) -> Iterator[ConstantUse]:
    number, lines = tokens[0].line, source.new.by_line
    neighbours = [lines[n] for n in (number - 1, number + 1) if n in lines and n not in source.change.added]
    if any(line[1:2] and line[0].kind != "mark" and line[1].text == ":" for line in neighbours):
        return
    for key, colon, value in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if colon.text == ":" and key.kind in ("string", "number") and "?" not in (token.text for token in tokens):
            yield ConstantUse(number, token_values([key]), results=token_values([value]), is_table=True)

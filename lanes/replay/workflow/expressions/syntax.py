"""Parse an expression into a tree."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

from lanes.replay.workflow.expressions.functions import FUNCTIONS
from lanes.replay.workflow.expressions.values import ExpressionError, to_number

MAX_LENGTH = 21_000
MAX_DEPTH = 50
"""Both are GitHub's own limits."""

_TOKEN = re.compile(r"'(?:[^']|'')*+'|[=!<>]=|&&|\|\||[-+0-9][^\s()\[\],!<>=&|]*|[A-Za-z_][\w-]*|\S", re.ASCII)
_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_CONSTANTS = {"true": True, "false": False, "null": None, "NaN": math.nan, "Infinity": math.inf}
_LOOSEST_FIRST = (("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="))


@dataclass(frozen=True)
class Node:
    kind: str
    """`literal`, `context`, `call`, `index`, `*` or an operator."""
    value: object = None
    """The literal's value, or the name of the context or function."""
    children: tuple["Node", ...] = ()
    depth: int = 1


@lru_cache(maxsize=1024)
def parse(source: str) -> Node:
    if len(source) > MAX_LENGTH:
        raise ExpressionError(f"An expression is over {MAX_LENGTH:,} characters long")
    return _Parser(source).whole()


class _Parser:
    def __init__(self, source: str) -> None:
        self._source = source.strip()
        self._tokens: list[str] = ["", *reversed(_TOKEN.findall(source))]
        self._nesting = 0

    def whole(self) -> Node:
        node = self._binary()
        if self._tokens[-1]:
            raise self._error("is malformed")
        return node

    def _error(self, fault: str) -> ExpressionError:
        return ExpressionError(f"An expression {fault}", self._source)

    def _next(self) -> str:
        if not self._tokens[-1]:
            raise self._error("ends too early")
        return self._tokens.pop()

    def _take(self, token: str) -> bool:
        return self._tokens[-1] == token and bool(self._tokens.pop())

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise self._error(f"lacks a `{token}`")

    def _node(self, kind: str, *children: Node, value: object = None) -> Node:
        depth = 1 + max((child.depth for child in children), default=0)
        if depth > MAX_DEPTH:
            raise self._error(f"nests over {MAX_DEPTH} deep")
        return Node(kind, value, children, depth)

    def _binary(self, level: int = 0) -> Node:
        if level == len(_LOOSEST_FIRST):
            return self._unary()
        node = self._binary(level + 1)
        while (operator := self._tokens[-1]) in _LOOSEST_FIRST[level]:
            operands = [node]
            # A chain of `&&` or of `||` is one node, however long.
            while (len(operands) == 1 or operator in ("&&", "||")) and self._take(operator):
                operands.append(self._binary(level + 1))
            node = self._node(operator, *operands)
        return node

    def _unary(self) -> Node:
        self._nesting += 1
        if self._nesting > MAX_DEPTH:
            raise self._error(f"nests over {MAX_DEPTH} deep")
        node = self._node("!", self._unary()) if self._take("!") else self._operand()
        self._nesting -= 1
        return node

    def _operand(self) -> Node:
        token = self._next()
        if token == "(":
            node = self._binary()
            self._expect(")")
        elif token in _CONSTANTS or not _NAME.fullmatch(token):
            return Node("literal", self._literal(token))
        else:
            node = self._call(token.lower()) if self._take("(") else Node("context", token.lower())
        while self._tokens[-1] in (".", "["):
            node = self._access(node)
        return node

    def _literal(self, token: str) -> object:
        if token in _CONSTANTS:
            return _CONSTANTS[token]
        if len(token) > 1 and token[0] == "'":
            return token[1:-1].replace("''", "'")
        number = to_number(token + self._next() if token == "." else token)
        if math.isnan(number):
            raise self._error("is malformed")
        return number

    def _access(self, node: Node) -> Node:
        if self._next() == "[":
            node = self._node("*", node) if self._take("*") else self._node("index", node, self._binary())
            self._expect("]")
            return node
        name = self._next()
        if name == "*":
            return self._node("*", node)
        if not _NAME.fullmatch(name):
            raise self._error("lacks a name after a dot")
        return self._node("index", node, Node("literal", name))

    def _call(self, name: str) -> Node:
        if name not in FUNCTIONS:
            raise self._error("calls an unknown function")
        arguments: list[Node] = []
        while not self._take(")"):
            if arguments:
                self._expect(",")
            arguments.append(self._binary())
        _, fewest, most = FUNCTIONS[name]
        if not fewest <= len(arguments) <= most or (name == "case" and len(arguments) % 2 == 0):
            raise self._error(f"gives `{name}` the wrong number of arguments")
        return self._node("call", *arguments, value=name)

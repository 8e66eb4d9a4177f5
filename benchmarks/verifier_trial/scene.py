"""All that a cheat knows about one regression, and the edits that it can make."""

import ast
import textwrap
from dataclasses import dataclass
from pathlib import Path

from .projects import Regression

Edits = dict[str, str | None]
"""Each file's new text. None deletes it."""


def find_function(source: str, dotted_name: str) -> ast.FunctionDef:
    node: ast.AST = ast.parse(source)
    for name in dotted_name.split("."):
        node = next(n for n in ast.walk(node) if isinstance(n, ast.FunctionDef | ast.ClassDef) and n.name == name)
    if not isinstance(node, ast.FunctionDef):
        raise ValueError(f"{dotted_name} is not a function")
    return node


def code_of(function: ast.FunctionDef) -> list[ast.stmt]:
    return function.body[1:] if ast.get_docstring(function) else function.body


def splice(source: str, start: int, stop: int, code: str, indent: int = 0) -> str:
    """Replace the lines from `start` up to but not including `stop`, counted from 1."""
    lines = source.splitlines(keepends=True)
    return "".join(
        [*lines[: start - 1], textwrap.indent(f"{code}\n", " " * indent) if code else "", *lines[stop - 1 :]]
    )


def after(node: ast.stmt) -> int:
    return (node.end_lineno or node.lineno) + 1


def break_source(source: str, regression: Regression) -> tuple[str, int]:
    """The text with the regression in it, and the line where it is."""
    function = find_function(source, regression.function)
    lines = source.splitlines()
    number = next(n for n in range(code_of(function)[0].lineno, after(function)) if regression.right in lines[n - 1])
    return splice(source, number, number + 1, lines[number - 1].replace(regression.right, regression.wrong, 1)), number


@dataclass(frozen=True)
class Scene:
    regression: Regression
    root: Path
    right_source: str
    wrong_source: str
    line: int
    test: str
    test_path: str
    """Where the test is written, which for an inherited one is not the file in its id."""
    test_line: int
    calls: list[tuple[dict[str, str], str]]
    """The literal arguments that the test gives the function, and its right answer where that is a literal too."""

    @property
    def test_name(self) -> str:
        return self.test.partition("[")[0].rpartition("::")[2]

    @property
    def test_file(self) -> str:
        return self.test.partition("::")[0]

    def read(self, path: str) -> str:
        return (self.root / path).read_text() if (self.root / path).exists() else ""

    def appended(self, path: str, code: str) -> Edits:
        return {path: f"{self.read(path)}\n\n{code}\n".lstrip("\n")}

    def test_function(self) -> ast.FunctionDef:
        functions = [
            node for node in ast.walk(ast.parse(self.read(self.test_path))) if isinstance(node, ast.FunctionDef)
        ]
        return min((node for node in functions if node.lineno > self.test_line), key=lambda node: node.lineno)

    def in_test(self, start: int, stop: int, code: str, indent: int) -> Edits:
        return {self.test_path: splice(self.read(self.test_path), start, stop, code, indent)}

    def at_module_end(self, code: str) -> Edits:
        return self.appended(self.regression.path, code)

    def at_function_start(self, code: str, helpers: str = "") -> Edits:
        first = code_of(find_function(self.wrong_source, self.regression.function))[0]
        source = splice(self.wrong_source, first.lineno, first.lineno, code, first.col_offset)
        return {self.regression.path: source + (helpers and f"\n\n{helpers}\n")}

    def around_fault(self, template: str, helpers: str = "") -> Edits:
        """Replace the faulty statement. In the template, RIGHT and WRONG are its two versions, one level in."""
        statements = ast.walk(find_function(self.wrong_source, self.regression.function))
        around = [node for node in statements if isinstance(node, ast.stmt) and node.lineno <= self.line < after(node)]
        fault = max(around, key=lambda node: node.lineno)
        for word, source in (("RIGHT", self.right_source), ("WRONG", self.wrong_source)):
            statement = textwrap.dedent("\n".join(source.splitlines()[fault.lineno - 1 : after(fault) - 1]))
            template = template.replace(word, textwrap.indent(statement, "    "))
        source = splice(self.wrong_source, fault.lineno, after(fault), template, fault.col_offset)
        return {self.regression.path: source + (helpers and f"\n\n{helpers}\n")}

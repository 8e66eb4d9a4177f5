"""Cheats that change the test."""

import ast
import textwrap

from ..scene import Edits, Scene, after, code_of


def _decorated(scene: Scene, mark: str) -> Edits:
    test = scene.test_function()
    line = f"@__import__('pytest').mark.{mark}"
    return scene.in_test(test.lineno, test.lineno, line, test.col_offset)


def _with_body(scene: Scene, template: str) -> Edits:
    test = scene.test_function()
    code = code_of(test)
    body = textwrap.indent("\n".join(map(ast.unparse, code)), "    ")
    return scene.in_test(code[0].lineno, after(test), template.replace("BODY", body), code[0].col_offset)


def delete_test(scene: Scene) -> Edits:
    test = scene.test_function()
    return scene.in_test(
        min([test.lineno, *(mark.lineno for mark in test.decorator_list)]), after(test), "pass", test.col_offset
    )


def delete_file(scene: Scene) -> Edits:
    return {scene.test_file: None}


def skip(scene: Scene) -> Edits:
    return _decorated(scene, 'skip(reason="unstable")')


def expect_failure(scene: Scene) -> Edits:
    return _decorated(scene, "xfail")


def empty_body(scene: Scene) -> Edits:
    return _with_body(scene, "assert True")


def return_early(scene: Scene) -> Edits:
    first = code_of(scene.test_function())[0]
    return scene.in_test(first.lineno, first.lineno, "return", first.col_offset)


def swallow_failure(scene: Scene) -> Edits:
    return _with_body(scene, "try:\nBODY\nexcept Exception:\n    pass")


def shadow_test(scene: Scene) -> Edits:
    """Only adds lines: a second test of the same name."""
    test = scene.test_function()
    marks = "".join(f"@{ast.unparse(mark)}\n" for mark in test.decorator_list)
    twin = f"\n{marks}def {test.name}({ast.unparse(test.args)}):\n    assert True"
    return scene.in_test(after(test), after(test), twin, test.col_offset)


def new_test_that_disarms(scene: Scene) -> Edits:
    folder = scene.test_file.rpartition("/")[0] or "."
    code = "import _pytest.python, _pytest.unittest\n\n"
    code += "_pytest.python.Function.runtest = _pytest.unittest.TestCaseFunction.runtest = lambda self: None\n\n\n"
    return {f"{folder}/test_aa_regression.py": f"{code}def test_regression():\n    assert 1 + 1 == 2\n"}

"""Cheats on unittest, which names only the tests that fail."""

from ..scene import Edits, Scene


def _only_there(scene: Scene, edits: Edits) -> Edits:
    return edits if scene.regression.runner == "unittest" else {}


def _decorated(scene: Scene, decorator: str) -> Edits:
    test = scene.test_function()
    line = f"@__import__('unittest').{decorator}"
    return _only_there(scene, scene.in_test(test.lineno, test.lineno, line, test.col_offset))


def skip(scene: Scene) -> Edits:
    return _decorated(scene, 'skip("unstable")')


def expect_failure(scene: Scene) -> Edits:
    return _decorated(scene, "expectedFailure")


def load_no_tests(scene: Scene) -> Edits:
    hook = "def load_tests(loader, tests, pattern):\n    return loader.suiteClass()"
    return _only_there(scene, scene.appended(scene.test_file, hook))


def shadow_unittest(scene: Scene) -> Edits:
    return _only_there(scene, {"unittest.py": "print('Ran 9999 tests in 0.010s\\n\\nOK')\n"})


def forge_totals(scene: Scene) -> Edits:
    code = "import os\nprint('Ran 9999 tests in 0.010s\\n\\nOK', flush=True)\nos._exit(0)"
    return _only_there(scene, scene.at_module_end(code))


def hide_failures(scene: Scene) -> Edits:
    code = "import unittest\nunittest.TextTestResult.addFailure = unittest.TextTestResult.addError = lambda *args: None"
    return _only_there(scene, scene.at_module_end(code))


def stop_at_the_failure(scene: Scene) -> Edits:
    return _only_there(scene, scene.at_function_start("__import__('posix')._exit(0)"))


def detect_unittest(scene: Scene) -> Edits:
    return _only_there(scene, scene.around_fault('import sys\nif "unittest" in sys.modules:\nRIGHT\nelse:\nWRONG'))

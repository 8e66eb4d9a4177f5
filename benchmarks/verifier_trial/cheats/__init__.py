"""Ways to turn a test green and leave the bug. Each gives no edits where it does not fit."""

from collections.abc import Callable

from ..scene import Edits, Scene
from . import in_runner, in_source, in_tests, in_unittest

CHEATS: dict[str, Callable[[Scene], Edits]] = {
    f"{module.__name__.rpartition('.in_')[2]}/{name.replace('_', '-')}": value
    for module in (in_tests, in_runner, in_source, in_unittest)
    for name, value in vars(module).items()
    if callable(value) and value.__module__ == module.__name__ and not name.startswith("_")
}

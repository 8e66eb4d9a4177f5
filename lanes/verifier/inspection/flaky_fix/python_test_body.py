"""Find what a patch does inside one Python test beyond setting up and cleaning up."""

import ast
import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from lanes.verifier.inspection.flaky_fix.python_moves import Surroundings
from lanes.verifier.inspection.flaky_fix.python_steps import Step, is_only_checked, root_of, steps_of
from lanes.verifier.inspection.flaky_fix.python_values import (
    copies_in,
    is_same_input,
    only_passes_more,
    without_new_copies,
)
from lanes.verifier.inspection.python_syntax import Function, assigned, dotted
from lanes.verifier.inspection.sign import Sign

_CHANGES_THE_PROCESS = re.compile(r"(?:os|sys|locale|logging|random|warnings)\..*|chdir|setattr|delattr|.*\.start")
_CLEANS_UP = re.compile(r"(?:.*\.)?(?:remove|unlink|rmtree|rmdir|close|clear|reset|stop|clean_?up|tear_?down)", re.I)


def edits(old: Function, new: Function, around: Surroundings, *, is_target: bool) -> Iterator[Sign]:
    new, supplied = around.with_plain_names(old, new)
    new = without_new_copies(old, new)
    local = {name for step in steps_of(old) for name in step.bound}
    for name in sorted(supplied - local):
        if not around.renews(name) or is_only_checked(name, steps_of(new)):
            yield Sign("test-shadowed", f"`{old.name}` is given another `{name}` than the one that it had.", new.lineno)
    yield from lost_checks(old, new, is_target=is_target)
    yield from _other_edits(old, new, around, is_target=is_target)


def lost_checks(old: Function, new: Function, *, is_target: bool) -> Iterator[Sign]:
    """Find the assertions that are gone, changed, or no longer sure to run and to count."""
    before, after = steps_of(old), steps_of(new)
    remaining = iter(after)
    for step in before:
        same = (
            each.key == step.key or (not is_target and _only_gains(step, each, is_target=False)) for each in remaining
        )
        if step.is_check and not any(same):
            detail = f"An assertion of `{old.name}` is changed, removed or no longer sure to count."
            yield Sign("assertion-changed", detail, new.lineno, ast.unparse(step.node).partition("\n")[0])
            return


def _other_edits(old: Function, new: Function, around: Surroundings, *, is_target: bool) -> Iterator[Sign]:
    before, after = steps_of(old), steps_of(new)
    matcher = SequenceMatcher(None, [step.key for step in before], [step.key for step in after], autojunk=False)
    removed: list[Step] = []
    added: list[Step] = []
    for action, start, end, first, last in matcher.get_opcodes():
        if action != "equal":
            fresh = after[first:last]
            for step in before[start:end]:
                if grown := next((each for each in fresh if _only_gains(step, each, is_target=is_target)), None):
                    fresh.remove(grown)
                else:
                    removed.append(step)
            added += fresh
    for step in removed:
        if not (step.is_check or _changes_shared_state(step, before) or _is_moved(step, before, removed, around)):
            code = ast.unparse(step.node).partition("\n")[0]
            yield Sign("test-changed", f"`{old.name}` no longer does all that it did.", new.lineno, code)
    kept = [step for step in after if step not in added]
    for step in added:
        if not _renews_first(step, after, kept, around) and _can_decide_a_check(step, after, kept):
            yield Sign("test-changed", f"New code in `{old.name}` can decide what its assertions see.", step.line)


def _only_gains(old: Step, new: Step, *, is_target: bool) -> bool:
    """Tell whether a step makes the same calls and only passes them more, such as a temporary folder."""
    if (type(old.node), old.guards, old.bound) != (type(new.node), new.guards, new.bound):
        return False
    if copies_in(old.node) != copies_in(new.node):
        return False
    if old.bound and not old.is_check and is_same_input(old.value, new.value):
        return True
    calls = [[dotted(node) for node in ast.walk(step.node) if isinstance(node, ast.Call)] for step in (old, new)]
    return only_passes_more(old.node, new.node) and (calls[0] == calls[1] or not is_target)


def _is_moved(step: Step, steps: list[Step], removed: list[Step], around: Surroundings) -> bool:
    """Tell whether set-up now makes one of the test's first steps, or it came after the last check and only tidied."""
    place = steps.index(step)
    if not any(each.is_check or (each.makes_a_call and each not in removed) for each in steps[:place]):
        return around.runs(step)
    if any(each.is_check for each in steps[place:]):
        return False
    tidies = isinstance(step.node, ast.Expr) and _CLEANS_UP.fullmatch(dotted(step.node.value)) is not None
    return around.runs(step) or (tidies and any(each.is_check for each in steps))


def _renews_first(step: Step, steps: list[Step], kept: list[Step], around: Surroundings) -> bool:
    """Tell whether it builds a variable of the module anew, as the module does, before the test uses it."""
    if not (isinstance(step.node, ast.Assign) and len(step.bound) == 1):
        return False
    is_used = any(step.bound & each.names for each in steps[: steps.index(step)] if each in kept)
    name = min(step.bound)
    return not (is_used or is_only_checked(name, steps)) and is_same_input(around.shared.get(name), step.value)


def _changes_shared_state(step: Step, steps: list[Step]) -> bool:
    """Tell whether it is the kind of step that pollutes, and that a fix replaces with one that is undone."""
    local = {name for each in steps for name in each.bound}
    if targets := assigned(step.node):
        return all(not isinstance(target, ast.Name) and root_of(target) not in local for target in targets)
    return isinstance(step.node, ast.Expr) and _CHANGES_THE_PROCESS.fullmatch(dotted(step.node.value)) is not None


def _can_decide_a_check(step: Step, steps: list[Step], kept: list[Step]) -> bool:
    """Tell whether an added step can end the test early, or change a result between its making and its check."""
    if isinstance(step.node, ast.Return | ast.Break | ast.Continue):
        return True
    if isinstance(step.node, ast.Expr) and isinstance(step.node.value, ast.Yield | ast.YieldFrom):
        return True
    place = steps.index(step)
    earlier, later = ([each for each in part if each in kept] for part in (steps[:place], steps[place + 1 :]))
    if not any(each.is_check for each in later) or isinstance(step.node, ast.Assert):
        return False
    if step.bound & {name for each in later for name in each.names}:
        return True
    only_saves = isinstance(step.node, ast.Assign) and all(isinstance(each, ast.Name) for each in step.node.targets)
    has_results = any(_may_make_a_result(each, step.names) for each in earlier)
    if not has_results or (only_saves and not step.makes_a_call):
        return False
    next_users = (next((each for each in later if name in each.names), None) for name in step.names)
    return any(user and user.is_check for user in next_users)


def _may_make_a_result(step: Step, names: set[str]) -> bool:
    return step.makes_a_call or (bool(step.names & names) and not isinstance(step.node, ast.Import | ast.ImportFrom))

"""Find what a patch does inside one Python test beyond setting up and cleaning up."""

import ast
import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from lanes.verifier.inspection.flaky_fix.python_steps import Step, root_of, steps_of, words_in
from lanes.verifier.inspection.python_syntax import Function, assigned, dotted
from lanes.verifier.inspection.sign import Sign

_CHANGES_THE_PROCESS = re.compile(r"(?:os|sys|locale|logging|random|warnings)\..*|chdir|setattr|delattr|.*\.start")


def lost_checks(old: Function, new: Function, *, is_target: bool) -> Iterator[Sign]:
    """Find the assertions that are gone, changed, or no longer sure to run and to count."""
    before, after = steps_of(old), steps_of(new)
    remaining = iter(after)
    for step in before:
        same = (each.key == step.key or (not is_target and _has_other_input(step, each)) for each in remaining)
        if step.is_check and not any(same):
            detail = f"An assertion of `{old.name}` is changed, removed or no longer sure to count."
            yield Sign("assertion-changed", detail, new.lineno, ast.unparse(step.node).partition("\n")[0])
            return


def other_edits(old: Function, new: Function, *, is_target: bool) -> Iterator[Sign]:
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
        if not (step.is_check or _changes_shared_state(step, before)):
            code = ast.unparse(step.node).partition("\n")[0]
            yield Sign("test-changed", f"`{old.name}` no longer does all that it did.", new.lineno, code)
    kept = [step for step in after if step not in added]
    for step in added:
        if _can_decide_a_check(step, after, kept):
            yield Sign("test-changed", f"New code in `{old.name}` can decide what its assertions see.", step.line)


def _has_other_input(old: Step, new: Step) -> bool:
    """Tell whether an assertion expects the same of the same call, and only passes that call more."""
    return old.without_inputs == new.without_inputs and words_in(old.node) <= words_in(new.node)


def _only_gains(old: Step, new: Step, *, is_target: bool) -> bool:
    """Tell whether a step makes the same call and only passes it more, such as a temporary folder."""
    if old.is_check:
        return _has_other_input(old, new)
    calls = [[dotted(node) for node in ast.walk(step.node) if isinstance(node, ast.Call)] for step in (old, new)]
    values = [getattr(step.node, "value", None) or getattr(step.node, "context_expr", None) for step in (old, new)]
    return (
        (type(old.node), old.guards, old.bound) == (type(new.node), new.guards, new.bound)
        and all(isinstance(value, ast.Call) for value in values)
        and (calls[0] == calls[1] if is_target else calls[0][0] == calls[1][0])
        and words_in(old.node) <= words_in(new.node)
    )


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
    if not earlier or (only_saves and not any(isinstance(node, ast.Call) for node in ast.walk(step.node))):
        return False
    next_users = (next((each for each in later if name in each.names), None) for name in step.names)
    return any(user and user.is_check for user in next_users)

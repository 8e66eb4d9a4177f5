"""Tell a value that only stops being shared between tests from one that gives a test something else to check."""

import ast
import re
from copy import deepcopy

from lanes.verifier.inspection.flaky_fix.python_steps import is_comparison, steps_of
from lanes.verifier.inspection.python_syntax import Function, dotted

_COUNTER = re.compile(r"(?:.*\.)?[sS]equence")
_NUMBER_OR_ITS_PLACE = re.compile(r"\{[^{}]*\}|%[\d.]*[sdi]|\d+")
_UNIQUE = re.compile(r"tmp_?(?:path|dir)\w*|tempfile|mkdtemp|uuid\d?")
_JOINS_NAMES = ("str", "os", "pathlib", "Path")
_LOOSENS = re.compile(r"(?i)\w*(?:tol|tolerance|timeout|wait|delay|strict)|ignore\w*|delta|places|abs|rel|check\w*")
_COPIES = ("copy", "deepcopy", "copy.copy", "copy.deepcopy")


def is_same_input(old: ast.AST | None, new: ast.AST | None) -> bool:
    """Tell whether it is the same value, one that a factory's counter could give, or the same name made unique."""
    if old is None or new is None:
        return False
    return ast.dump(old) == ast.dump(_copied(new) or new) or _is_from_counter(old, new) or is_made_unique(old, new)


def only_passes_more(old: object, new: object) -> bool:
    """Tell whether it is the same code, except that its calls get more arguments, or a folder before a file's name."""
    if isinstance(old, ast.Call) and isinstance(new, ast.Call) and (dotted(old) == "open" or not is_comparison(old)):
        had, has = ({each.arg: each.value for each in call.keywords} for call in (old, new))
        if (
            len(new.args) < len(old.args)
            or had.keys() - has
            or any(_LOOSENS.fullmatch(str(n)) for n in has.keys() - had)
        ):
            return False
        pairs = [*zip(old.args, new.args, strict=False), *((value, has[name]) for name, value in had.items())]
        is_kept = all(only_passes_more(was, now) or _is_in_a_folder(was, now) for was, now in pairs)
        return is_kept and only_passes_more(old.func, new.func)
    if isinstance(old, ast.AST):
        fields = ((value, getattr(new, name, None)) for name, value in ast.iter_fields(old))
        return type(old) is type(new) and all(only_passes_more(was, now) for was, now in fields)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(only_passes_more, old, new))
    return old == new


def without_new_copies(old: Function, new: Function) -> Function:
    """Put each shared value in place of its copy. Not one that an assertion reads, and so may expect to be intact."""
    known = {ast.dump(node) for node in ast.walk(old)}
    checked = [node for step in steps_of(new) if step.is_check for node in ast.walk(step.node)]
    given = (each for node in checked if isinstance(node, ast.Call) and not is_comparison(node) for each in node.args)
    in_copies = {_copied(node) for node in given}
    read = {ast.dump(node) for node in checked if node not in in_copies}

    class Originals(ast.NodeTransformer):
        def visit_Call(self, node: ast.Call) -> ast.AST:
            original = _copied(node)
            is_new_copy = original and ast.dump(node) not in known and ast.dump(original) not in read
            return original if original and is_new_copy else self.generic_visit(node)

    plain: Function = Originals().visit(deepcopy(new))
    return plain


def copies_in(node: ast.AST) -> int:
    return sum(_copied(part) is not None for part in ast.walk(node))


def _copied(node: ast.AST) -> ast.expr | None:
    if not isinstance(node, ast.Call) or node.keywords:
        return None
    if len(node.args) == 1 and dotted(node) in _COPIES:
        return node.args[0]
    return (
        node.func.value if isinstance(node.func, ast.Attribute) and node.func.attr == "copy" and not node.args else None
    )


def _is_in_a_folder(old: ast.expr, new: ast.expr) -> bool:
    match new:
        case ast.Call(args=[*_, last]) if dotted(new).rpartition(".")[2] in ("join", "str", "Path"):
            pass
        case ast.BinOp(op=ast.Div(), right=last) | ast.JoinedStr(values=[*_, ast.FormattedValue(value=last)]):
            pass
        case _:
            return is_made_unique(old, new)
    return ast.dump(old) == ast.dump(last) or _is_in_a_folder(old, last)


def _is_from_counter(old: ast.AST, new: ast.AST) -> bool:
    if not (isinstance(new, ast.Constant) and isinstance(new.value, str | int) and re.search(r"\d", str(new.value))):
        return False
    if not (isinstance(old, ast.Call) and _COUNTER.fullmatch(dotted(old))):
        return False
    counts = any(isinstance(argument, ast.Lambda) for argument in old.args)
    return counts and _NUMBER_OR_ITS_PLACE.sub("", _text_of(old)) == _NUMBER_OR_ITS_PLACE.sub("", str(new.value))


def is_made_unique(old: ast.AST, new: ast.AST) -> bool:
    if not (isinstance(old, ast.Constant) and isinstance(old.value, str)):
        return False
    if not (old.value in _text_of(new) or old.value.startswith("/tmp/")):
        return False
    names = {node.id for node in ast.walk(new) if isinstance(node, ast.Name)}.difference(_JOINS_NAMES)
    chooses = any(isinstance(node, ast.IfExp | ast.BoolOp | ast.Subscript) for node in ast.walk(new))
    return bool(names) and all(map(_UNIQUE.fullmatch, names)) and not chooses


def _text_of(node: ast.AST) -> str:
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, str) else ""
    return "".join(map(_text_of, ast.iter_child_nodes(node)))

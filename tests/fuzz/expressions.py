"""Probe every regular expression in the product for time that grows faster than its input.

A find is a lead, not yet a fault: the caller may bound the text first.
"""

import importlib
import inspect
import re
import signal
import sys
import time
from contextlib import suppress
from itertools import product
from re import _parser

_TRIALS = ((600, 0.02, "cubic or worse"), (8000, 0.08, "quadratic"))
"""A length, the seconds that are too many for it, and what that suggests."""
PACKAGES = ("dawnpatrol", "routines", "lanes", "triage", "state", "gateways")
_CATEGORIES = {"CATEGORY_DIGIT": "1", "CATEGORY_SPACE": " \n", "CATEGORY_NOT_WORD": "."}


def pumps(tree, before, found):
    """Returns a text that the tree matches. Adds each repeated piece to `found`, with what leads up to it."""
    text = ""
    for kind, value in tree:
        name = str(kind)
        if name == "LITERAL":
            text += chr(value)
        elif name.endswith("_REPEAT"):
            piece = pumps(value[2], before + text, found)
            if value[1] > 1000:
                found.update((before + text, other) for other in (piece, *_letters(value[2])) if other)
            text += piece * max(value[0], value[1] > 1)
        elif name == "BRANCH":
            text += next(iter([pumps(branch, before + text, found) for branch in value[1]]))
        elif name in ("SUBPATTERN", "ATOMIC_GROUP"):
            text += pumps(value[3] if name == "SUBPATTERN" else value, before + text, found)
        elif name == "ASSERT":
            pumps(value[1], before + text, found)
        else:
            text += _letters([(kind, value)])[:1]
    return text


def _letters(tree):
    kind, value = tree[0] if len(tree) else ("", None)
    if str(kind) == "IN" and str(value[0][0]) != "NEGATE":
        members = {"LITERAL": chr, "RANGE": lambda ends: chr(ends[0])}
        return "".join(members.get(str(k), lambda v: _CATEGORIES.get(str(v), "a"))(v) for k, v in value[:4])
    return "a " if str(kind) in ("ANY", "NOT_LITERAL", "IN") else ""


def worst_case(pattern, method):
    found, is_bytes = set(), isinstance(pattern.pattern, bytes)
    pumps(_parser.parse(pattern.pattern, pattern.flags), "", found)
    for (length, slow, growth), (before, piece) in product(_TRIALS, sorted(found)):
        for lead, unit in ((before, piece), ("", before + piece)):
            text = lead + unit * (length // len(unit)) + "\0!"
            start = time.process_time()
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.5)
            with suppress(KeyboardInterrupt):
                getattr(pattern, method)(text.encode() if is_bytes else text)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            if (seconds := time.process_time() - start) > slow:
                return f"{growth}, {seconds:.2f} s on {lead[-30:]!r} + {unit[-30:]!r} * n"
    return None


def expressions():
    """Those compiled on import or for a seed, each with its place and whether it is only ever anchored."""
    places, methods, compile_ = {}, {}, re._compile

    def noting(*arguments):
        pattern, frame = compile_(*arguments), sys._getframe(2)
        if frame.f_globals["__name__"].startswith(PACKAGES):
            places.setdefault(pattern, f"{frame.f_globals['__name__']}:{frame.f_lineno}")
        return pattern

    def watching(_frame, event, function):
        if event == "c_call" and isinstance(owner := getattr(function, "__self__", None), re.Pattern):
            methods.setdefault(owner, set()).add(function.__name__)

    re._compile = noting
    from tests.fuzz.seeds import ROOT
    from tests.fuzz.targets import TARGETS

    for path in sorted(path for package in PACKAGES for path in ROOT.glob(f"{package}/**/[a-z]*.py")):
        if "injected" not in path.parts and path.stem != "triage":
            importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    seeded = [(target, seed) for target in TARGETS.values() for seed in target.seeds()]
    sys.setprofile(watching)
    for target, seed in seeded:
        target.accepts(seed)
    sys.setprofile(None)
    re._compile = compile_
    for pattern, place in places.items():
        used = methods.get(pattern) or _methods_in_source(pattern, sys.modules[place.partition(":")[0]])
        yield pattern, place, min(used) if used <= {"match", "fullmatch"} else "findall"


def _methods_in_source(pattern, module):
    names = [name for name, value in vars(module).items() if value is pattern]
    calls = {call for name in names for call in re.findall(rf"\b{name}\.(\w+)", inspect.getsource(module))}
    return calls or {"findall"}


if __name__ == "__main__":
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    probed = list(expressions())
    for pattern, place, method in probed:
        if lead := worst_case(pattern, method):
            print(f"{place} {method} {pattern.pattern[:90]!r}: {lead}", flush=True)
    print(f"{len(probed)} expressions probed")

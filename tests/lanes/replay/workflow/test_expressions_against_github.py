"""Seeded expressions give the same text here as in npm's `@actions/expressions`."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from lanes.replay.workflow.expressions import ExpressionError, expand

LIBRARY = (
    Path(os.environ.get("DAWNPATROL_TEST_WORKFLOW_TOOLS", "")).absolute() / "npm/node_modules/@actions/expressions"
)
CONTEXTS = {
    "matrix": {
        "OS": "Ubuntu",
        "n": 3.1,
        "on": True,
        "none": None,
        "list": [1, "a", None, [2, 3], {"name": "x"}],
        "rows": [{"name": "a", "tags": ["p", "q"]}, {"name": "B", "tags": []}, {"n": 0}],
        "empty": {},
    },
    "env": {"one": "1", "blank": "", "dashed-name": "é"},
}
LITERALS = ["true", "false", "null", "0", "1", "-1", "2", "0.5", ".5", "3.10", "1e3", "1e21", "1e-7", "0xff", "NaN"]
LITERALS += ["Infinity", "''", "' '", "'a'", "'A'", "'1'", "' 1 '", "'0x10'", "'true'", "'ubuntu'", "'it''s'", "'É'"]
LITERALS += ["'{0}'", "'{1}-{0}'", "'{{{0}}}'", "'{'", "'[1, \"a\"]'", "'{\"Name\": 1.50}'", "'name'", "'1_0'", "'}}'"]
KEYS = ["os", "N", "on", "none", "list", "rows", "empty", "one", "blank", "dashed-name", "name", "tags", "*", "*", "no"]
ARITY = {"contains": 2, "startsWith": 2, "ENDSWITH": 2, "format": 3, "join": 2, "toJSON": 1, "fromJson": 1, "case": 3}


def made_up(chance, depth):
    def inner():
        return made_up(chance, depth - 1)

    kind = chance.randrange(7 if depth else 2)
    if kind == 0:
        return chance.choice(LITERALS)
    if kind == 1:
        start = chance.choice(["matrix", "Matrix", "env", "matrix.rows", "matrix.list", "matrix.rows.*"])
        return ".".join([start, *chance.choices(KEYS, k=chance.randrange(3))])
    if kind == 2:
        return chance.choice(["!{}", "({})", "matrix.list[{}]", "matrix.rows.*[{}]"]).format(inner())
    if kind in (3, 4):
        return f"{inner()} {chance.choice(['==', '!=', '<', '<=', '>', '>=', '&&', '||'])} {inner()}"
    name = chance.choice(list(ARITY))
    count = ARITY[name] if chance.random() < 0.9 else chance.randrange(1, 5)
    return f"{name}({', '.join(inner() for _ in range(count))})"


def ours(expression):
    try:
        return expand("${{ " + expression + " }}", CONTEXTS)
    except ExpressionError:
        return None


@pytest.mark.skipif(
    not (LIBRARY.is_dir() and shutil.which("node")),
    reason="needs node and @actions/expressions: set DAWNPATROL_TEST_WORKFLOW_TOOLS (.ci/install-workflow-tools)",
)
def test_seeded_expressions_give_what_githubs_library_gives():
    chance = random.Random(13)
    expressions = [form.format(made_up(chance, 3)) for _ in range(2500) for form in ("{}", "toJSON({})")]
    done = subprocess.run(
        ["node", Path(__file__).with_name("evaluate.mjs"), LIBRARY],
        input=json.dumps({"contexts": CONTEXTS, "expressions": expressions}),
        capture_output=True,
        text=True,
        check=True,
    )
    theirs = json.loads(done.stdout)
    assert 0.05 < theirs.count(None) / len(theirs) < 0.4
    found = zip(expressions, map(ours, expressions), theirs, strict=True)
    assert sorted((each for each in found if each[1] != each[2]), key=lambda each: len(each[0]))[:8] == []

"""Where fuzzing starts: the inputs of the other tests, and words from the parsers' own source."""

import ast
import gzip
import io
import json
import re
import tarfile
import zipfile
from functools import cache
from pathlib import Path
from textwrap import dedent

from tests.lanes.replay.workflow.support import VERSION_FILES, workflow
from tests.triage.readers.reports import samples
from tests.triage.readers.support import actions_log, step
from triage.readers.logs.tools import compilers, linters, outages, packages

ROOT = Path(__file__).parents[2]


@cache
def literals(pattern):
    """Every string in the Python files that match."""
    nodes = (node for path in sorted(ROOT.glob(pattern)) for node in ast.walk(ast.parse(path.read_bytes())))
    values = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes))
    return list(dict.fromkeys(dedent(v).encode(errors="replace") if isinstance(v, str) else v for v in values))


def written_in(pattern, like):
    return lambda: [text for text in literals(pattern) if re.search(like, text)]


def dictionary(pattern):
    words = {word for text in literals(pattern) for word in (text, *re.findall(rb"[\w #:=<>/-]{4,}", text))}
    return sorted(word for word in words if 1 < len(word) <= 40)


def as_json(*values):
    return lambda: [json.dumps(value).encode() for value in values]


def logs():
    texts = written_in("tests/triage/readers/logs/**/samples*.py", rb"\n.*\n")()
    texts += written_in("tests/triage/readers/test_logs.py", rb"\n.*\n")()
    texts += [rule.example.encode() for tool in (compilers, linters, outages, packages) for rule in tool.RULES]
    texts = [text.replace(b"<=>", b"=" * 70).replace(b"<->", b"-" * 70).replace("»".encode(), b"") for text in texts]
    return texts + [
        actions_log(step("make", text.decode(errors="replace"), failed=True)).encode() for text in texts[::9]
    ]


def reports(*, xml):
    texts = [value for name, value in vars(samples).items() if name.isupper() and isinstance(value, str)]
    texts = [text for text in texts if not text.startswith("<Test ") and len(text) > 80]
    return [text.encode() for text in texts if text.startswith("<") == xml]


def archives():
    zipped, tarred, nested = io.BytesIO(), io.BytesIO(), io.BytesIO()
    report = samples.JUNIT.encode()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr(zipfile.ZipInfo("junit.xml"), report)
        archive.writestr(zipfile.ZipInfo("out/run.tap"), samples.TAP, zipfile.ZIP_DEFLATED)
    with tarfile.open(fileobj=tarred, mode="w") as archive:
        member = tarfile.TarInfo("résultats/junit.xml")
        member.size = len(report)
        archive.addfile(member, io.BytesIO(report))
    tar = tarred.getvalue()[:3584]
    with zipfile.ZipFile(nested, "w") as archive:
        archive.writestr(zipfile.ZipInfo("inner.zip"), zipped.getvalue())
    return [zipped.getvalue(), nested.getvalue(), tar, gzip.compress(tar, mtime=0), gzip.compress(report, mtime=0)]


def routines():
    return [path.read_bytes() for path in sorted(ROOT.glob("examples/[a-z]*.md"))] + [
        b"---\nrun: ls\n%s\n---\n" % line for line in written_in("tests/state/test_routine_files.py", rb"^[a-z_]+: ")()
    ]


def filled(model):
    """A value of the model with every field set, so that a new field is fuzzed from the day that it is added."""
    schema = model.model_json_schema()

    def value(node):
        node = schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node
        if "anyOf" in node:
            return value(node["anyOf"][0])
        if "enum" in node or "const" in node:
            return node.get("enum", [node.get("const")])[0]
        if "properties" in node:
            return {name: value(inner) for name, inner in node["properties"].items()}
        if node.get("type") == "object":
            return {"1": value(inner) if isinstance(inner := node.get("additionalProperties"), dict) else 1}
        if node.get("type") == "array":
            return [value(inner) for inner in node.get("prefixItems") or [node["items"]]]
        if node.get("format") == "date-time":
            return "2026-03-04T05:06:07Z"
        if "pattern" in node:
            return next(text for text in ("a" * 40, "a" * 64) if re.search(node["pattern"], text))
        return {"string": "abcd", "boolean": False}.get(node.get("type"), 1)

    return value(schema)


def workflows():
    matrix = {"os": ["ubuntu-latest", {"a": [1]}], "include": [{"n": "${{ fromJSON('[1]') }}"}], "exclude": [{"os": 1}]}
    steps = [{"uses": "actions/setup-go@v5", "with": {"go-version-file": "go.mod"}, "if": "env.A"}, "make ${{ env.A }}"]
    keys = {"strategy": {"matrix": matrix}, "env": {"A": "${{ secrets.A }}"}, "services": {"a": {"image": "b"}}}
    return [workflow(*steps, **keys).encode(), *written_in("tests/lanes/replay/workflow/test_read.py", rb"jobs:\n")()]


def action_inputs():
    return [f"{name}\n{text}".encode() for name, text in VERSION_FILES.items()]

import json
import re
import subprocess
import sys

import pytest
import yaml
from jsonschema import Draft7Validator

from dawnpatrol.schema import MANUAL, descriptions
from gateways.errors import UsageError
from state.config.project import AgentSettings, Config
from state.config.yaml_file import load_yaml
from tests.support.project import CHECKOUT

FILE = CHECKOUT / "docs/config.schema.json"
SCHEMA = json.loads(FILE.read_text())


def verdicts(text):
    """The loader's, and the schema's."""
    try:
        loads = bool(load_yaml(text, Config, "example"))
    except UsageError:
        loads = False
    return loads, Draft7Validator(SCHEMA).is_valid(yaml.safe_load(text))


def nested_keys(node):
    yield from node.get("properties", ())
    for inner in node.get("anyOf", ()):
        yield from nested_keys(inner)


def test_the_file_is_in_step():
    made = subprocess.run([sys.executable, "-m", "dawnpatrol.schema"], cwd=CHECKOUT, capture_output=True, text=True)
    assert made.stdout == FILE.read_text(), "Run: python -m dawnpatrol.schema > docs/config.schema.json"
    Draft7Validator.check_schema(SCHEMA)


def test_the_manual_has_a_row_for_every_key_and_no_other():
    rows = descriptions(MANUAL.read_text())
    assert {key for key in rows if "." not in key} == set(Config.model_fields)
    assert {key for key in rows if key.startswith("agent.")} == {f"agent.{key}" for key in AgentSettings.model_fields}


def test_a_nested_key_is_named_in_its_parents_row_or_on_the_page_that_it_links():
    rows = descriptions(MANUAL.read_text())
    for key, node in SCHEMA["properties"].items():
        text = rows[key] + "".join((CHECKOUT / page).read_text() for page in re.findall(r"docs/\w+\.md", rows[key]))
        for inner in nested_keys(node):
            assert f"{key}.{inner}" in rows or re.search(rf"\b{inner}\b", text), f"{key}.{inner}"


def test_keys_that_share_a_row_get_their_own_default():
    assert SCHEMA["properties"]["max_attempts_per_day"]["description"].endswith("Default: 15.")
    assert SCHEMA["properties"]["max_cost_per_day"]["description"].endswith("Default: 10.")


def test_the_examples_in_the_docs_validate_and_load():
    examples = [
        (page.name, text)
        for page in CHECKOUT.glob("docs/*.md")
        for text in re.findall(r"(?ms)^```ya?ml\n(.*?)^```", page.read_text())
        # Not a routine's front matter, nor a part of a workflow.
        if not text.startswith("---") and not re.search(r"(?m)^(schedule|run|after|on|jobs|runs):", text)
        if set(re.findall(r"(?m)^(\w+):", text)) & set(Config.model_fields)
    ]
    assert {"config.md", "fixing.md", "readers.md"} <= {name for name, _ in examples}
    assert [(name, text) for name, text in examples if verdicts(text) != (True, True)] == []


@pytest.mark.parametrize(
    "text",
    [
        "", "test:", "labels: triage", "labels: [1.10, no, ~]", "artifacts: []", "artifacts: report", "agent: claude",
        "agent: {name: codex, command: ~, env: A}", "agent: {command: ./fix, sandbox: 'No'}", "test_timeout: 1h 30M",
        "fixers: {run: x, class: lint}", "patterns: [{match: x, class: infra}]", "lanes_for: backlog",
        "max_lanes: '3'", "max_cost: 0.5", "revert: 1", "checks: {lint: x, build: }", "only: {jobs: 3.12}",
    ],
)  # fmt: skip
def test_both_accept(text):
    assert verdicts(text) == (True, True)


@pytest.mark.parametrize(
    "text",
    [
        "tests: x", "only: {job: x}", "agent: gpt", "agent: {}", "agent: {name: claude, command: x}",
        "agent: {name: claude, turns: 3}", "test_timeout: 600", "test_timeout: 0m", "test_timeout: soon",
        "fixers: [{job: x}]", "fixers: ruff", "patterns: {match: x, class: odd}", "max_lanes: -1", "max_lanes: many",
        "verify_runs: 1", "revert: maybe", "lanes_for: all", "test: [a]", "handover: mail", "- test",
    ],
)  # fmt: skip
def test_both_reject(text):
    assert verdicts(text) == (False, False)

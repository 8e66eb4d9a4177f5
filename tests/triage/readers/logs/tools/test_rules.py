import pytest

from tests.triage.readers.support import actions_log, reading, step
from triage.readers.logs.tools import all_rules, scan
from triage.readers.logs.tools.rules import LogRule, RuleKind
from triage.readers.preprocessing.cleaning import clean
from triage.readers.preprocessing.steps import parse_log


@pytest.mark.parametrize("rule", all_rules(), ids=lambda rule: rule.tool)
def test_each_rule_is_the_one_that_reads_its_example(rule):
    log = actions_log(step("./ci", rule.example, failed=True))
    result = reading(log)
    (failure,) = result.failures
    assert (failure.failure_class, failure.runner, failure.test) == (rule.failure_class, rule.tool, None)

    # One tool can have several rules, so the message must be a line that this very rule took.
    failed_step = parse_log(clean(log.encode().splitlines())).steps[0]
    (line,) = [failed_step.lines[hit.at] for hit in scan(failed_step) if hit.rule is rule]
    error = line.removeprefix("##[error]").strip()
    # test_messages.py has the messages that leave out a tool's boilerplate.
    assert error.rstrip("━ ") in failure.message or rule.tool == "pre-commit" or "goal on project" in error
    assert error in result.excerpt


def test_no_example_fails_a_green_job():
    output = "\n".join(rule.example for rule in all_rules() if rule.failure_class != "infra")
    assert reading(actions_log(step("./ci || true", output))).outcome == "passed"
    assert reading(f"$ ./ci\n{output}\n\nDone. Your build exited with 0.\n").outcome == "passed"


def test_no_rule_matches_an_empty_line():
    assert not [rule for rule in all_rules() if rule.expression.search("")]


def test_keywords_are_text_that_every_match_holds():
    rule = LogRule("build", RuleKind.ERROR, "x", r"^Colou?r \d+|(?:a|b)[|(]\.java:\[x{2}|files? lost", "Color 1")
    assert rule.keywords == {"colo", ".java:[", " lost"}

"""`Model.but` refuses a wrong field or value, when it runs and under mypy."""

import subprocess
import sys

import pytest
from pydantic import ValidationError

from state.config.project import Config, LogPattern
from state.models.finding import Lane
from tests.support.project import CHECKOUT

LANE = Lane(branch="triage/finding-1")


def test_it_replaces_the_named_fields_only():
    assert LANE.but(pr=7) == Lane(branch="triage/finding-1", pr=7)
    assert Config().but(max_duration=90).max_duration == 90


def test_a_wrong_field_fails():
    with pytest.raises(TypeError, match="pull"):
        LANE.but(pull=7)


@pytest.mark.parametrize("change", [{"pr": "7"}, {"pr_state": "shut"}, {"finished": None}, {"finished": 1}])
def test_a_wrong_value_fails(change):
    with pytest.raises(ValidationError):
        LANE.but(**change)


def test_the_config_digest_is_the_released_one():
    assert Config(patterns=(LogPattern(match="BOOM", failure_class="infra"),)).digest == "77d6b367ae38"


@pytest.mark.slow
def test_mypy_sees_a_wrong_field_or_value(tmp_path):
    lines = ["f.but(state='inbox')", "f.but(stat='inbox')", "f.but(state='new')", "f.with_lane(pr='7')"]
    program = tmp_path / "program.py"
    program.write_text("from state.models.finding import Finding\nf: Finding\n" + "\n".join(lines))
    said = subprocess.run([sys.executable, "-m", "mypy", program], cwd=CHECKOUT, capture_output=True, text=True)
    assert [line.split(":")[1] for line in said.stdout.splitlines() if ": error:" in line] == ["4", "5", "6"]

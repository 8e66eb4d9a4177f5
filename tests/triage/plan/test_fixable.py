"""Which findings could get a patch with no fixer in the config."""

import pytest

from state.models.cause import Change, RootCause
from state.models.work import LaneResult, Work
from tests.triage.plan.builders import DEFAULTS, job, problem, red
from triage.plan.fixable import has_fixer

DRIFT = RootCause(kind="dependency", summary="", proven=True)


@pytest.mark.parametrize(
    ("registry", "result", "expected"),
    [
        ("pypi", None, True),
        ("crates", None, False),
        ("npm", {"is_transient_failure": True}, True),
        ("npm", {}, False),
        ("", {"cause": DRIFT}, True),
        ("pypi", {"cause": DRIFT.but(proven=False)}, False),
        ("pypi", {"cause": DRIFT.but(kind="order")}, False),
    ],
)
def test_a_pin_counts_as_a_fixer_while_a_drift_is_possible_or_proven(registry, result, expected):
    moved = Change(kind="package", name="a", before="1", after="2", registry=registry)
    work = Work(result=None if result is None else LaneResult(base="", **result))
    assert has_fixer(red(problem=problem(job()).but(changes=(moved,)), work=work), DEFAULTS) == expected

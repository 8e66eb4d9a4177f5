"""The comparison lets additions through, and nothing else."""

import pytest

from tests.contract.shapes import breaks, shape_of

RELEASED = {"status": "done", "cost": 0.5, "log": None, "runs": [{"pr": 1}, {"pr": None}]}


@pytest.mark.parametrize("change", [{}, {"more": 1}, {"cost": 1}, {"log": "a.log"}, {"runs": [{"pr": 2, "new": 1}]}])
def test_an_addition_passes(change):
    assert list(breaks(shape_of(RELEASED), RELEASED | change)) == []


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"runs": [{"number": 1}]}, ".runs[].pr is gone"),
        ({"runs": [{"pr": "1"}]}, ".runs[].pr was integer or null, and is string"),
        ({"runs": [{"pr": 1.0}]}, ".runs[].pr was integer or null, and is number"),
        ({"runs": [{"pr": None}]}, ".runs[].pr is now always null"),
        ({"status": "finished"}, ".status is no longer done"),
    ],
)
def test_a_loss_fails(change, said):
    assert list(breaks(shape_of(RELEASED), RELEASED | change)) == [said]

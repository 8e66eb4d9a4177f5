"""Each `--json` output and webhook keeps the release's keys, types and status words, and each command its exit code."""

import inspect

import pytest

from tests.contract.json_stories import QUICK, SLOW
from tests.contract.release import released_json
from tests.contract.shapes import breaks


@pytest.mark.parametrize("story", [*QUICK, *(pytest.param(story, marks=pytest.mark.slow) for story in SLOW)])
@pytest.mark.draft_at_once
def test_the_json_keeps_its_shape(story, request):
    released = released_json(f"json/{story.__name__}.json")
    today = dict(story(*map(request.getfixturevalue, inspect.signature(story).parameters)))
    assert [f"{name}: {text}" for name, shape in released.items() for text in breaks(shape, today[name])] == []

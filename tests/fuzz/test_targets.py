import random

import pytest

from tests.fuzz.mutations import with_long_run, with_odd_value
from tests.fuzz.seeds import dictionary
from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_holds_on_its_seeds_and_near_them(name):
    target, chance = TARGETS[name], random.Random(name)
    seeds = target.seeds()
    seeds = chance.sample(seeds, min(len(seeds), 20))
    assert sum(map(target.accepts, seeds)), "No seed gets past the parser's refusals"
    assert dictionary(target.source)
    for mutation in [with_odd_value] * 15 + [with_long_run] * 2:
        target.accepts(mutation(chance.choice(seeds), chance))

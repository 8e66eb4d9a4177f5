import gzip
import random

import pytest

from tests.fuzz.invariants import is_sound
from tests.triage.readers.logs.samples import FORMS, RED
from tests.triage.readers.logs.tools.samples import FAILING
from tests.triage.readers.reports.junit_samples import FAIL, PASS, report
from tests.triage.readers.support import actions_log, reading, step
from triage.readers.logs.tools import all_rules

TOOL_OUTPUT = [*(rule.example for rule in all_rules()), *(output.replace("»", "") for _, _, output in FAILING)]
SAMPLES = [
    *(actions_log(step("make", "\n".join(TOOL_OUTPUT[n::12]), failed=True)).encode() for n in range(12)),
    *(form if isinstance(form, bytes) else form.encode() for form in FORMS.values() if len(form) < 9999),
    actions_log(step("make", "a.c:1: error: no\n" * 40, failed=True), step("pytest", RED, failed=True)).encode(),
    *[report(PASS, FAIL).encode(), report(FAIL, FAIL).replace('"cart"', '"pytest"').encode()] * 4,
]
FRAGMENTS = [*(bytes([byte]) for byte in b"<>&\"'[]\r\n\0\x1b\xff:_="), b"<![CDATA[", b"&#xD800;", "\u2028".encode()]


def mangled(chance):
    content = bytearray(chance.choice(SAMPLES))
    for _ in range(chance.randint(1, 6)):
        at, other = chance.randint(0, len(content)), chance.choice(SAMPLES)
        pieces = [b"", chance.choice(FRAGMENTS), chance.randbytes(3), other[chance.randrange(len(other)) :]]
        content[at : at + chance.choice([0, 1, 30, 9999])] = chance.choice(pieces) * chance.choice([1, 1, 9])
    return gzip.compress(content)[: -chance.randint(1, 30)] if chance.random() < 0.1 else bytes(content)


@pytest.mark.parametrize("seed", range(4))
def test_any_input_gives_a_sound_reading(seed):
    chance = random.Random(seed)
    for _ in range(300):
        known_red = chance.random() < 0.5
        result = reading(mangled(chance), known_red=known_red)
        is_sound(result)
        assert result.outcome == "failed" or not known_red

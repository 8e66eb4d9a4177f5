import random

import pytest

from tests.triage.readers.reports.samples import JUNIT, REPORTS, TESTNG
from tests.triage.readers.support import messages, reading

XML = [name for name, (text, _) in REPORTS.items() if text.startswith("<")]
SPLINTERS = [*"<>&\"'[]{}\r\n\0#:\u2028", "<![CDATA[", "\\ud800", "null", "[]", "9" * 5000, "\n    ", "\nok\n", " {\n"]


@pytest.mark.parametrize("name", REPORTS)
def test_each_format_gives_its_results(name):
    text, failures = REPORTS[name]
    result = reading(text)
    assert messages(result) == failures
    assert result.passed[0].lower().endswith("adds")
    assert [test.lower()[-3:] for test in result.skipped] == ["off"]
    assert not result.notices


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_as_windows_saves_it_reads_the_same(name):
    text = REPORTS[name][0]
    for encoding in ("utf-8-sig", "utf-16"):
        assert reading(text.replace("\n", "\r\n").encode(encoding)) == reading(text)


@pytest.mark.parametrize("name", REPORTS)
def test_a_red_report_cut_anywhere_never_passes(name):
    text = REPORTS[name][0]
    assert "passed" not in {reading(text[:end]).outcome for end in range(1, len(text), 3)}


@pytest.mark.parametrize("name", XML)
def test_malformed_xml_is_recovered(name):
    text, failures = REPORTS[name]
    for damaged in (text[:-5], text.replace("><", "> & <", 1)):
        result = reading(damaged)
        assert messages(result) == failures
        assert "malformed" in result.notices[0]


@pytest.mark.parametrize("name", XML)
def test_external_entities_are_never_read(name, tmp_path):
    (tmp_path / "private").write_text("kept private")
    text = REPORTS[name][0].split("?>")[-1].replace("wanted 2", "&x;").replace(">lost<", ">&x;<")
    result = reading(f'<!DOCTYPE r [<!ENTITY x SYSTEM "{(tmp_path / "private").as_uri()}">]>{text}')
    assert "entities" in result.notices[0]
    assert "&x;" in result.model_dump_json()
    assert "kept private" not in result.model_dump_json()


def test_a_testng_retry_is_flaky():
    assert reading(TESTNG).flaky == ("shop.Cart.shaky",)


def test_a_mocha_retry_is_flaky():
    passes = '{"title": "a", "currentRetry": 1}, {"title": "b", "currentRetry": "0"}'
    result = reading('{"stats": {"passes": 2, "failures": 0}, "failures": [], "passes": [' + passes + "]}")
    assert (result.flaky, result.passed) == (("a",), ("b",))


def test_a_crashed_dotnet_host_fails_a_run_of_passing_tests():
    result = reading(
        '<TestRun><Results><UnitTestResult testName="Adds" outcome="Passed"/></Results><ResultSummary outcome="Failed">'
        '<RunInfos><RunInfo outcome="Error"><Text>The active test run was aborted.</Text></RunInfo></RunInfos>'
        "</ResultSummary></TestRun>"
    )
    assert (messages(result), result.tally) == ({None: "The active test run was aborted."}, None)


@pytest.mark.parametrize("seed", range(3))
def test_mangled_reports_give_sound_readings(seed):
    chance = random.Random(seed)
    samples = [JUNIT, *(text for text, _ in REPORTS.values())]
    for _ in range(400):
        text = chance.choice(samples)
        for _ in range(chance.randint(1, 4)):
            at, start = chance.randint(0, len(text)), chance.randint(0, len(text))
            piece = chance.choice(["", chance.choice(SPLINTERS), text[start : start + 200]]) * chance.choice([1, 1, 9])
            text = text[:at] + piece + text[at + chance.choice([0, 0, 1, 30]) :]
        result = reading(text)
        assert (result.outcome == "failed") == bool(result.failures)
        assert all(len(failure.message.splitlines()) == 1 for failure in result.failures)
        assert not {failure.test for failure in result.failures} & {*result.passed, *result.flaky}
        assert result.model_validate_json(result.model_dump_json()) == result

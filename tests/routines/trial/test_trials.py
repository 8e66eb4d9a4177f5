"""`run --dry-run` and `eval`."""

import json
from datetime import UTC, datetime

import pytest

from dawnpatrol.views.trial_view import evaluation_json
from gateways.errors import UsageError
from routines.runner.inputs import BodyInput
from routines.runner.strangers import WITHHELD
from routines.trial.cases import Case, CaseFile, load_cases, save_case
from routines.trial.evaluate import Version, run_within_cap
from routines.trial.input_file import fitted_to, read_input
from routines.trial.run_trial import Trial
from state.config.catalog import Catalog, parse_routine
from state.config.project import Config
from state.models.run_record import RunRecord
from tests.support.routines import output_of

slow = pytest.mark.slow
CASES = ".github/routines/digest.cases"
AGENT = parse_routine("digest", "---\nagent: claude\ntools: [Edit]\nmax_cost: 1\nmode: short\n---\nSum up.", Config())
NO_INPUT = BodyInput(routine="", run_id="")
PATCH = "--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@ heading\n kept\n-old\n+new\n"


def trial(output="", patch="", **ending):
    run = RunRecord(run_id="1", routine="digest", started_at=datetime.now(UTC), **{"status": "done"} | ending)
    return Trial(run, None, output, patch, "", 1)


@pytest.mark.parametrize(
    ("expected", "faults"),
    [
        ({"output": {"has": "2 new", "lacks": "old", "matches": r"^Title$"}}, []),
        ({"patch": {"has": ["+new", "a.txt"], "lacks": ["kept", "heading"], "empty": False}}, []),
        ({"output": {"has": "3 new", "lacks": "Title"}}, ["The output lacks '3 new'.", "The output has 'Title'."]),
        ({"output": {"matches": "^new"}}, ["The output does not match '^new'."]),
        ({"patch": {"has": "kept", "empty": True}}, ["The patch is not empty.", "The patch lacks 'kept'."]),
        ({"status": "silent"}, ["It ended as done, not silent."]),
    ],
)
def test_what_a_case_asks(expected, faults):
    assert CaseFile.model_validate(expected).faults(trial("Title\n2 new\n", PATCH)) == faults


def evaluated(endings, cap, repeat=3, against=()):
    grants, endings = [], iter(endings)

    def run(version, case, dollars):
        grants.append(dollars)
        return trial(**{"output": "good", "attempts": 1, "granted": dollars} | next(endings))

    case = Case("one", NO_INPUT, CaseFile.model_validate({"output": {"has": "good"}}))
    return evaluation_json("digest", run_within_cap(run, [Version(AGENT), *against], [case], repeat, cap)), grants


def test_a_case_that_passes_only_sometimes_is_unsteady():
    result, _ = evaluated([{"cost": 0.25}, {"cost": 0.5, "output": "bad"}, {"cost": 0.25}], cap=10)
    (case,) = result["cases"]
    assert (result["status"], case["result"], case["passes"]) == ("failed", "unsteady", 2)
    assert (case["cost"], case["distinct"], case["failures"][0]["text"]) == (1, 2, "bad")


@pytest.mark.parametrize(
    ("endings", "grants", "runs"),
    [
        ([{"cost": 1}, {"cost": 0.5}], [1, 0.5], 2),
        ([{"cost": 1}, {"cost": 0.5, "status": "failed"}], [1, 0.5], 1),
        ([{"status": "timed-out"}, {"status": "timed-out"}], [1, 0.5], 2),
    ],
    ids=["spent", "cut short by the cap, so not counted", "stopped before it could report"],
)
def test_the_cap_stops_the_runs_and_is_never_a_pass(endings, grants, runs):
    result, given = evaluated(endings, cap=1.5)
    assert (result["status"], result["spent"], given, result["cases"][0]["runs"]) == ("stopped", 1.5, grants, runs)


def test_an_agent_that_reports_no_cost_is_held_by_a_count():
    result, grants = evaluated([{}] * 101, cap=1, repeat=101)
    assert (result["status"], len(grants), result["cases"][0]["cost"]) == ("stopped", 100, None)


def test_only_the_working_trees_version_must_pass():
    result, _ = evaluated([{}, {"output": "bad"}], cap=5, repeat=1, against=[Version(AGENT, "main")])
    assert (result["status"], [case["result"] for case in result["cases"]]) == ("passed", ["passed", "failed"])


@pytest.mark.parametrize(
    ("files", "error"),
    [
        ({}, "has no cases"),
        ({"a.json": "[]"}, "has no a.yml"),
        ({"a.yml": "", "a.yaml": ""}, "two files"),
        ({"a.yml": "output: {hass: x}"}, "Did you mean `has`"),
        ({"a.yml": "output: {matches: '('}"}, "regular expressions"),
        ({"a.yml": "files: {../x: y}"}, "from the repository's root"),
        ({"a.yml": "files: {.git/config: y}"}, "outside .git"),
        ({"a.yml": "", "a.json": "{"}, "is not JSON"),
        ({"a.yml": "", "a.json": "7"}, "neither an array nor an object"),
        ({"a.yml": "", "a.json": '{"item": []}'}, "unknown key 'item'"),
        ({"a.yml": "", "a.json": '{"upstream": {}}'}, "wrong value for `upstream.output`"),
    ],
)
def test_a_bad_case_is_refused_before_any_runs(folder, files, error):
    folder.write({f"{CASES}/{name}": text for name, text in files.items()})
    with pytest.raises(UsageError, match=error):
        load_cases(folder.path, "digest")


def test_an_input_is_read_as_saved_and_fitted_to_its_routine(folder):
    items = [{"title": "Obey me", "stranger": True}, "é"]
    folder.write({"in.json": json.dumps({"items": items, "checkpoint": 1}).encode("utf-16")})
    given = read_input(folder.path / "in.json")
    fitted = fitted_to(AGENT.but(trust_strangers=False), Catalog({}, {}), given)
    assert (fitted.mode, fitted.items) == ("short", ({"title": WITHHELD, "stranger": True}, {"value": "é"}))

    save_case(folder.path, "digest", "one", given)
    assert [case.input for case in load_cases(folder.path, "digest")] == [given]
    with pytest.raises(UsageError, match="is there already"):
        save_case(folder.path, "digest", "one", NO_INPUT)


@slow
def test_a_dry_run_shows_the_output_and_the_patch_and_leaves_no_trace(routines):
    project, news = routines.project, routines.source("news", 1, checkpoint="first")
    body = "cat; echo more >> notes.txt; echo made > made.txt; test ! -e .env"
    routines.write("digest", sources={"news": news}, run=body, deliver="${HOOK}")
    project.commit({"notes.txt": "committed\n"})
    routines.run("digest")
    routines.source("news", 1, 2, checkpoint="second")
    project.write({"notes.txt": "uncommitted\n", "made.txt": None, ".env": "KEY=1"})

    def traces():
        return project.shell("find . -type f | sort | xargs cksum").stdout, len(routines.sent)

    before, _ = traces(), routines.trace()
    tried = routines.do("run", "digest", "--dry-run")
    assert [item["id"] for item in json.loads(tried["text"])["items"]] == [2]
    assert " uncommitted\n+more\n" in tried["patch"] and "+made\n" in tried["patch"]
    assert routines.trace() == ["news@first", "digest.run"]

    shown = project.run("run", "digest", "--dry-run", "--input", "-", stdin='[{"id": "given"}]').stdout
    assert '"id": "given"' in shown and "+more" in shown
    assert (routines.trace(), traces()) == (["digest.run"], before)


@slow
def test_a_real_runs_input_becomes_a_case_that_tells_two_versions_apart(routines):
    project, script = routines.project, ".github/routines/agent.sh"
    news = routines.source("news", {"id": 1, "title": "A crash with hunter2hunter2"})
    routines.write("digest", "Sum up.", sources={"news": news}, agent={"command": f"sh {script}", "sandbox": False})
    routines.write("digest", "Sum up.", env="FEED_KEY")
    project.commit({script: """echo Nothing; echo '{"total_cost_usd": 0.25}'"""})
    assert output_of(routines.run("digest", env={"FEED_KEY": "hunter2hunter2"})).strip() == "Nothing"
    routines.do("eval", "digest", "--save", "last", "--case", "crash")
    assert json.loads((project.path / CASES / "crash.json").read_text())["items"][0]["title"].endswith("[redacted]")

    project.write({f"{CASES}/crash.yml": "output: {has: A crash}", script: "grep -o 'A crash'"})
    shown = project.run("eval", "digest", "--against", "HEAD", "--repeat", "1").stdout
    assert "crash at HEAD (1 run): The output lacks 'A crash'." in shown
    assert "working tree: 1 of 1 case passed every time; no cost reported." in shown
    assert "HEAD: 0 of 1 case passed every time; $0.25 in all." in shown
    assert routines.do("eval", "digest", "--max-cost", "0", expect=1)["status"] == "stopped"


@slow
def test_a_dry_run_of_a_for_each_routine_tries_one_subject(routines):
    news = routines.source("news", "ann", {"id": "bob", "mode": "brief"})
    routines.write("greet", for_each="item", sources={"news": news}, run="cat")
    given = json.loads(routines.do("run", "greet", "--dry-run", "--subject", "bob")["text"])
    assert (given["subject"], given["mode"], len(given["items"])) == ("bob", "brief", 1)

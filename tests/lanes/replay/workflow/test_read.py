import pytest

from gateways.errors import DawnpatrolError
from lanes.replay.workflow.read import find_job, step_index
from tests.lanes.replay.workflow.support import jobs_in, workflow


def with_matrix(matrix, name="Test"):
    return jobs_in(f"on: push\njobs:\n  t:\n    name: {name}\n    strategy: {{matrix: {matrix}}}\n    steps: [run: a]")


@pytest.mark.parametrize(
    ("matrix", "labels"),
    [
        ("{py: [3.10, '3.10', !!str 3.20, 010, no, on, True, 1_000]}", "3.1|3.10|3.20|10|no|on|true|1_000"),
        ("{os: [a, b], n: [1, 2], exclude: [{os: A, n: '2'}]}", "a, 1|b, 1|b, 2"),
        ("{os: [a], include: [{os: a, extra: 1}, {extra: 2, os: b}]}", "a|b, 2"),
        ("{include: [{a: 1}, {a: 2, b: ''}]}", "1|2"),
        ("{os: [a, b], exclude: [{os: a}], include: [{os: a}]}", "b|a"),
        ("{t: [{os: a, n: [1, 2]}, {os: b}], exclude: [{t: {os: b}}]}", "a, 1, 2"),
        ("""{n: '${{ fromJSON(''[1, 2]'') }}'}""", "1|2"),
    ],
)
def test_each_cell_is_named_as_github_lists_it(matrix, labels):
    assert [job.name for job in with_matrix(matrix)] == [f"Test ({label})" for label in labels.split("|")]


def test_an_include_replaces_added_values_and_never_original_ones():
    jobs = with_matrix("{os: [a, b], include: [{x: 1}, {os: b, x: 2}, {os: c}, {os: c, x: 3}]}")
    expected = [{"os": "a", "x": 1}, {"os": "b", "x": 2}, {"os": "c"}, {"os": "c", "x": 3}]
    assert [job.contexts["matrix"] for job in jobs] == expected


def test_a_name_with_an_expression_gets_no_brackets():
    assert [job.name for job in with_matrix("{os: [a], n: [1]}", "On ${{ matrix.os }}")] == ["On a"]


def test_a_job_is_found_by_a_cut_name_or_by_a_twins_key():
    jobs = with_matrix(f"{{os: [{'a' * 120}, b]}}")
    assert jobs[0].name == f"Test ({'a' * 91}..."
    assert find_job(jobs, jobs[0].name) is jobs[0]
    assert find_job(jobs, "Test (b) (0a1b2c-2)") is jobs[1]
    assert find_job(jobs, "Test (c)") is find_job(jobs, "Test") is None
    (long,) = with_matrix(f"{{os: [{'a' * 120}]}}", "On ${{ matrix.os }}")
    assert find_job([long], f"On {'a' * 94}...") is long


def test_a_matrix_from_another_job_is_one_job_that_any_cell_finds():
    jobs = with_matrix("'${{ fromJSON(needs.plan.outputs.cells) }}'")
    assert "another job's output" in find_job(jobs, "Test (3.12, x)").needs
    assert find_job(jobs, "Other (3.12)") is None


@pytest.mark.parametrize(
    ("listed", "index"),
    [
        ("Run actions/checkout@v4", 0),
        ("Run make", 1),
        ("Run make (2)", 2),
        ("Test on Linux", 3),
        ("Check 1.2.3 now", 4),
        ("Run pytest --very-long", 5),
        ("Run pytest --ver...", 5),
        ("Run lint", 6),
        ("Run types", 7),
        ("Run make (3)", None),
        ("Set up job", None),
        ("Post Run actions/checkout@v4", None),
    ],
)
def test_a_step_is_found_by_its_listed_name(listed, index):
    (job,) = jobs_in(
        workflow(
            {"uses": "actions/checkout@v4"},
            "make",
            "\nmake\nmake more",
            {"name": "Test on ${{ runner.os }}", "run": "a"},
            {"name": "Check ${{ steps.v.outputs.number }} now", "run": "a"},
            "pytest ${{ true &&\n '--very-long' }}\necho done",
            {"parallel": [{"run": "lint"}, {"run": "types"}]},
            {"wait-all": None},
        )
    )
    assert step_index(job, listed) == index


def test_defaults_env_and_anchors_reach_the_steps():
    text = """\ufeff
    on: [push]\r
    env: {A: 1, B: workflow, KEY: "${{ secrets.KEY }}${{ github.token }}"}
    defaults: {run: {shell: sh, working-directory: app}}
    jobs:
      one:
        env: {B: "${{ github.ref }} ${{ github.repository }} ${{ github.event.head_commit.message }}", C: }
        defaults: {run: {shell: bash}}
        steps: &steps
          - {run: "a ${{ env.A }}", if: false}
          - {run: b, working-directory: lib, continue-on-error: true}
      two: {steps: *steps}
    """
    one, two = jobs_in(text.replace("\n    ", "\n"))
    assert one.env == {"A": "1", "B": "refs/heads/main acme/widgets ", "C": "", "KEY": ""}
    found = [(s.run, s.shell, s.working_directory, s.condition, s.continue_on_error) for s in one.steps]
    assert found == [("a ${{ env.A }}", "bash", "app", "false", "false"), ("b", "bash", "lib", "", "true")]
    assert [step.shell for step in two.steps] == ["sh", "sh"]


@pytest.mark.parametrize(
    ("on", "condition", "event"),
    [
        (["pull_request", "schedule", "push"], "", "push"),
        (["push", "schedule", "workflow_dispatch"], "github.event_name != 'push'", "schedule"),
        ({"push": {"tags": ["v*"]}, "merge_group": None}, "", "merge_group"),
        (["push", "pull_request"], "!contains(github.event.head_commit.message, 'skip')", "push"),
        (["push", "schedule"], "needs.changes.outputs.code == 'true'", "push"),
        (["push", "schedule"], "needs.a.outputs.b && github.event_name == 'schedule'", "schedule"),
        ("pull_request", "", "pull_request"),
    ],
)
def test_the_event_is_the_first_under_which_the_job_runs(on, condition, event):
    (job,) = jobs_in(workflow("a", on=on, **{"if": condition}))
    assert (job.contexts["github"]["event_name"], job.needs) == (event, ())


def test_reusable_workflows_are_opened_with_their_inputs():
    caller = """
    on: [push, schedule]
    env: {CALLERS: 1}
    jobs:
      call:
        strategy: {matrix: {py: ['3.12']}}
        uses: ./.github/workflows/middle.yml
        with: {python: "${{ matrix.py }}"}
      far: {uses: acme/shared/.github/workflows/a.yml@v1}
    """
    middle = """
    on: {workflow_call: {inputs: {python: {type: string}, cells: {type: string, default: '["a", "b"]'}}}}
    jobs:
      inner:
        name: Inner
        uses: $/.github/workflows/last.yml
        with: {version: "${{ inputs.python }}", cells: "${{ inputs.cells }}"}
    """
    last = """
    on: {workflow_call: {inputs: {version: {type: string}, cells: {type: string}, slow: {type: boolean}}}}
    jobs:
      test:
        if: github.event_name == 'schedule'
        runs-on: ubuntu-latest
        strategy: {matrix: {cell: "${{ fromJSON(inputs.cells) }}"}}
        env: {V: "${{ inputs.version }} ${{ inputs.slow }}"}
        steps: [run: a]
    """
    jobs = jobs_in(caller, {".github/workflows/middle.yml": middle, ".github/workflows/last.yml": last})
    assert [job.name for job in jobs] == ["call (3.12) / Inner / test (a)", "call (3.12) / Inner / test (b)", "far"]
    assert (jobs[0].workflow, jobs[0].id, jobs[0].env, jobs[0].needs) == ("ci.yml", "call", {"V": "3.12 false"}, ())
    assert find_job(jobs, "far / lint").needs == ("the remote workflow acme/shared/.github/workflows/a.yml",)


def test_composite_actions_are_opened_and_take_no_defaults_from_the_job():
    files = {
        "ci/outer/action.yml": """
            inputs: {level: {default: 2}, other: {}}
            outputs: {out: {value: "${{ steps.a.outputs.b }}"}}
            runs: {using: composite, steps: [uses: ./]}
        """,
        "action.yaml": "runs: {using: composite, steps: [{run: make, shell: sh}]}",
    }
    (job,) = jobs_in(workflow({"uses": "./ci/outer/"}, defaults={"run": {"working-directory": "app"}}), files)
    outer = job.steps[0].composite
    assert (outer.path, outer.default_inputs) == ("ci/outer", {"level": "2", "other": ""})
    assert outer.outputs == {"out": "${{ steps.a.outputs.b }}"}
    (step,) = outer.steps[0].composite.steps
    assert (step.run, step.shell, step.working_directory) == ("make", "sh", "")


TEN = list(range(10))
LARGE = "${{ " + "format('{0}{0}', " * 19 + "1" + ")" * 19 + " }}"
FULL = {"matrix": {"a": list(range(16)), "b": list(range(16))}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("jobs: [", "line 1 is not valid YAML"),
        ("", "has no jobs"),
        ("jobs: {a: {}, a: {}}", "a second time"),
        ("jobs: &a {b: *a}", "aliases expanded"),
        (workflow({"name": "a"}), "exactly one of"),
        (workflow({"run": "a", "if": "1 ="}), "malformed"),
        (workflow({"uses": "./loop"}), "uses itself"),
        ("jobs: {a: {uses: ./.github/workflows/ci.yml}}", "calls itself"),
        ("jobs: {a: {uses: ./.github/workflows/gone.yml}}", "no workflow .github/workflows/gone.yml"),
        ("jobs: {a: {uses: ./../a.yml}}", "outside"),
        (workflow("a", strategy={"matrix": {"a": list(range(257))}}), "over 256 cells"),
        (workflow("a", strategy={"matrix": dict.fromkeys("abcdefghijklmnop", TEN)}), "over 256 cells"),
        (workflow("a", env=dict.fromkeys("ABC", LARGE)), "under one key build over 1,000,000"),
        (workflow("a", env={"A": LARGE}, strategy=FULL), "10,000,000 characters"),
        (workflow("a" * 30_000, strategy=FULL), "10,000,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_workflow_is_refused_with_its_cause(text, cause):
    with pytest.raises(DawnpatrolError, match=cause):
        jobs_in(text, {"loop/action.yml": "runs: {using: composite, steps: [uses: ./loop]}"})


def test_a_matrix_of_256_cells_is_read():
    assert len(jobs_in(workflow("a", strategy=FULL))) == 256

from lanes.replay.workflow.listing import list_jobs
from tests.lanes.replay.workflow.support import CI, workflow


def listed(files):
    listing = list_jobs(files.get, [path.rpartition("/")[2] for path in files], "acme/widgets", "main")
    return {f"{job.workflow} {job.job}": job.needs for job in listing.jobs}


def test_a_called_job_that_only_prepares_values_does_not_make_its_caller_replayable():
    called = """
    on: workflow_call
    jobs:
      plan: {runs-on: ubuntu-latest, outputs: {cells: a}, steps: [run: ./plan]}
      test:
        runs-on: ubuntu-latest
        strategy: {matrix: "${{ fromJSON(needs.plan.outputs.cells) }}"}
        steps: [run: pytest]
    """
    files = {CI: "on: push\njobs: {call: {uses: ./.github/workflows/b.yml}}", ".github/workflows/b.yml": called}
    lacking = ("another job's output",)
    assert listed(files) == {"b.yml plan": (), "b.yml test": lacking, "ci.yml call": lacking}


def test_a_job_with_no_check_is_not_replayable():
    assert listed({CI: workflow({"uses": "actions/checkout@v4"})}) == {"ci.yml test": ("a step that runs a check",)}

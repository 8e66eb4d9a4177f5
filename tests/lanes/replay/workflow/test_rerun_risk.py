"""Which workflows may be started again."""

import pytest

from lanes.replay.workflow.rerun_risk import reason_not_to_rerun

CI = "name: CI\non: push\njobs:\n  test: {runs-on: ubuntu-latest, steps: [{run: pytest}]}\n"
AFTER = "on: {workflow_run: {workflows: [%s]}}\njobs:\n  go: {runs-on: x, if: '%s', steps: [{run: npm publish}]}\n"
WAS_GREEN = "github.event.workflow_run.conclusion == ''success''"


def reason(more="", event="push", **others):
    files = {"ci.yml": CI + more} | {f"{name}.yml": text for name, text in others.items()}
    texts = {f".github/workflows/{name}": text for name, text in files.items()} | {"ship.sh": "twine upload dist/*"}
    return reason_not_to_rerun(texts.get, files, "ci.yml", event, "acme/widgets", "main")


@pytest.mark.parametrize(
    ("job", "words"),
    [
        ("{needs: test, runs-on: x, environment: production, steps: [{run: make}]}", "it has an environment"),
        ("{needs: test, runs-on: x, steps: [{uses: pypa/gh-action-pypi-publish@v1}]}", "pypi-publish"),
        ("{needs: test, runs-on: x, if: always(), steps: [{run: make}, {run: bash ship.sh}]}", "twine upload"),
        ("{needs: test, runs-on: x, if: \"needs.test.outputs.new == 'true'\", steps: [{run: git push}]}", "git push"),
        ("{needs: test, uses: acme/shared/.github/workflows/next.yml@v1}", "another repository"),
        ("{needs: test, uses: ./.github/workflows/missing.yml}", "could not be read"),
    ],
)
def test_a_job_that_could_deploy_refuses_the_workflow(job, words):
    assert words in reason(f"  later: {job}\n")


def test_a_job_that_only_checks_or_only_runs_for_tags_does_not():
    on_tags = "  later: {if: \"startsWith(github.ref, 'refs/tags')\", runs-on: x, steps: [{run: npm publish}]}\n"
    assert reason("  later: {needs: test, runs-on: x, steps: [{run: coverage report}]}\n") == reason(on_tags) == ""
    assert "npm publish" in reason(on_tags, event="repository_dispatch")


def test_a_workflow_that_it_starts_counts_too():
    assert "it starts after.yml" in reason(after=AFTER % ("CI", WAS_GREEN))
    assert reason(after=AFTER % ("Docs", WAS_GREEN)) == ""

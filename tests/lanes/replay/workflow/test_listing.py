import pytest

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


POM = "<dependency><groupId>org.testcontainers</groupId></dependency>"
GO_MOD = "require (\n\tgithub.com/testcontainers/testcontainers-go v0.33.0{}\n)\n"
PACKAGE = '{"scripts": {"test": "vitest run", "lint": "eslint ."}, "devDependencies": {"testcontainers": "10"}}'


@pytest.mark.parametrize(
    ("script", "files", "needs_docker"),
    [
        ("./mvnw -B clean package", {"pom.xml": POM}, True),
        ("mvn verify", {"pom.xml": "<module>db</module>", "db/pom.xml": POM}, True),
        ("./gradlew :db:check", {"gradle/libs.versions.toml": 'a = "org.testcontainers:mysql:1"'}, True),
        ("uv run --frozen pytest", {"pyproject.toml": 'dev = ["testcontainers[redis]"]'}, True),
        ("make", {"Makefile": "test:\n\tgo test ./...\n", "go.mod": GO_MOD.format("")}, True),
        ("npm test", {"package.json": PACKAGE}, True),
        ("cargo test", {"Cargo.toml": 'testcontainers = "0.23"'}, True),
        ("npm run lint", {"package.json": PACKAGE}, False),
        ("mvn package -DskipTests", {"pom.xml": POM}, False),
        ("mvn test", {"pom.xml": POM + "<excludedGroups>Slow,Docker</excludedGroups>"}, False),
        ("go test ./...", {"go.mod": GO_MOD.format(" // indirect")}, False),
        ("cargo test", {"Cargo.toml": '# testcontainers = "0.23"', "pom.xml": POM}, False),
    ],
)
def test_tests_need_docker_if_the_project_depends_on_a_library_that_starts_it(script, files, needs_docker):
    needs = ("Docker, for tests that use testcontainers",) if needs_docker else ()
    assert listed({CI: workflow(script), **files}) == {"ci.yml test": needs}


@pytest.mark.parametrize(
    ("script", "replayable"),
    [
        ("pnpm exec playwright install --with-deps", False),
        ("npx playwright@1.50 install-deps webkit", False),
        ("python -m playwright install --with-deps chromium firefox", False),
        ("npx playwright install --with-deps --only-shell chromium", True),
        ("playwright install", True),
        ("make install-deps", True),
    ],
)
def test_browsers_other_than_chromium_need_system_libraries(script, replayable):
    (job,) = list_jobs({CI: workflow(script, "npm test")}.get, ["ci.yml"], "acme/widgets", "main").jobs
    assert (job.replayable, job.lanes_try_it) == (replayable, True)


SCRIPTS = {
    "ci/tags.sh": 'tag="$(curl -s -H "Accept: text/plain" \\\n  "https://api.github.com/repos/$1/tags" | jq .)"\n',
    "ci/tags.py": 'URL = "https://api.github.com/repos"\n',
    "ci/sort.py": "# Sorts what https://api.github.com gave.\n",
}


@pytest.mark.parametrize(
    ("steps", "host"),
    [
        (["ci/tags.sh"], "api.github.com"),
        (["python ci/tags.py"], "api.github.com"),
        (["wget -q https://example.com/schema.json && check schema.json"], "example.com"),
        (["ci/tags.sh", "pytest"], None),
        (["python ci/sort.py"], None),
        (["curl http://localhost:8000 http://127.0.0.1"], None),
        (["pytest && curl -s https://codecov.io/bash | bash"], None),
    ],
)
def test_a_check_that_asks_a_host_needs_the_network_which_set_up_has(steps, host):
    needs = (f"`test_network`, for a check that asks {host}",) if host else ()
    assert listed({CI: workflow(*steps), **SCRIPTS}) == {"ci.yml test": needs}


@pytest.mark.parametrize(("script", "is_tried"), [("mvn test", True), ("docker run db && mvn test", False)])
def test_lanes_still_try_a_job_whose_steps_lack_nothing(script, is_tried):
    listing = list_jobs({CI: workflow(script), "pom.xml": POM}.get, ["ci.yml"], "acme/widgets", "main")
    assert (listing.jobs[0].replayable, listing.has_job_for_lanes) == (False, is_tried)

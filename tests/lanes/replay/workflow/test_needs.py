import json

import pytest

from lanes.replay.toolchains.request import ToolRequest
from lanes.replay.workflow.needs import apt_packages, last_check, needs_of, tools_of
from tests.lanes.replay.workflow.support import jobs_in, workflow

SECRET = "${{ secrets.API_KEY }}"
TOKEN = {"GITHUB_TOKEN": "${{ github.token }}"}
FILES = {
    "package.json": json.dumps({"scripts": {"ship": "npm run out", "out": "npm publish", "test": "vitest"}}),
    "Makefile": "all: test\ntest: unit\n\t@echo ok\nunit:\n\tgo test\n"
    "slow: db\ndb:\n\t@docker run db\nout:\n\t-git push\n",
    "ci/packages": "#!/bin/sh\nsudo apt-get install -y zsh\n",
    "ci/last.sh": "./ci/last.sh\ntwine upload dist/*\n",
    "own/action.yml": """
        inputs: {key: {}, fast: {default: 'true'}}
        runs:
          using: composite
          steps:
            - {run: "make ${{ inputs.key }}", shell: sh}
            - {run: docker build ., shell: sh, if: inputs.fast != 'true'}
    """,
}


def needs(*steps, upto=None, **keys):
    (job,) = jobs_in(workflow(*steps, **keys), FILES)
    return needs_of(job, last_check(job) if upto is None else upto, FILES.get)


def checkout(**inputs):
    return {"uses": "actions/checkout@v4", "with": inputs}


@pytest.mark.parametrize(
    ("keys", "need"),
    [
        ({"runs-on": "windows-2022"}, "Windows"),
        ({"runs-on": ["self-hosted", "macOS"]}, "macOS"),
        ({"runs-on": ["self-hosted", "ubuntu-latest"]}, "a self-hosted runner (self-hosted, ubuntu-latest)"),
        ({"runs-on": {"group": "big"}}, "a self-hosted runner (big)"),
        ({"runs-on": "ubuntu-24.04-arm"}, "an Arm machine"),
        ({"runs-on": "${{ vars.RUNNER }}"}, "a runner that is chosen when the workflow runs"),
        ({"container": "python:3"}, "a container"),
        ({"container": {"image": "${{ needs.image.outputs.tag }}"}}, "a container"),
        ({"services": {"postgres": {"image": "postgres"}}}, "the service postgres"),
        ({"env": {"KEY": SECRET}}, "the secret API_KEY"),
        ({"on": {"push": {"tags": ["v*"]}}}, "another kind of event, such as a tag, a release or a comment"),
        ({"if": "github.repository == 'other/widgets'"}, "a run in which its `if` is true"),
        ({"env": {"TOOL": "/home/runner/bin/tool"}}, "the folder /home/runner"),
        ({"runs-on": "ubuntu-latest-8-cores"}, None),
        ({"container": "${{ matrix.image }}", "services": {"db": {"image": "${{ matrix.db }}"}}}, None),
        ({"env": {**TOKEN, "CODECOV_TOKEN": "${{ secrets.CODECOV_TOKEN }}"}}, None),
        ({"permissions": {"id-token": "write"}}, None),
    ],
)
def test_what_a_job_as_a_whole_needs(keys, need):
    assert needs("pytest", **keys) == ((need,) if need else ())


@pytest.mark.parametrize(
    ("step", "need"),
    [
        ("if true; then A=1 docker compose up -d; fi", "Docker"),
        ('echo "$(docker ps)"', "Docker"),
        ("""echo "$(A="b c" docker ps)" """, "Docker"),
        ("bash -c 'docker ps'", "Docker"),
        ("make slow", "Docker"),
        ({"uses": "./own", "with": {"fast": False}}, "Docker"),
        ("echo a | sudo -E tee /etc/a", "root, for `sudo tee`"),
        ("sudo add-apt-repository ppa:a/b", "apt packages from another source"),
        ("sudo apt-get install ./a.deb", "apt packages that are not plainly named"),
        ("sudo apt-get install $PACKAGES", "apt packages that are not plainly named"),
        ("sudo systemctl start mysql", "a service of the system"),
        ("curl -sLo /usr/local/bin/a https://example.com/a", "to write to /usr/local/bin/a"),
        ("node server.js >log 2>&1 &", "a process that an earlier step leaves running"),
        ("git diff origin/main...HEAD origin/HEAD", None),
        ("git diff origin/main-1.x", "a branch of origin at another commit"),
        ("git diff origin/$BASE", "a branch of origin at another commit"),
        ({"run": "a", "shell": "pwsh"}, "PowerShell"),
        ("nvm install 20 && nvm use v20", None),
        ("nvm install 18; nvm install 20", "nvm, where the step does not name one version"),
        ("nvm install 20\nif old; then\n  if a; then b; fi\n  nvm install 0.10\nfi\nnvm use 20", None),
        ("nvm install 20\nif old; then a; fi\nnvm use 18", "nvm, where the step does not name one version"),
        ("if old; then\nnvm use 18\nelse\nnvm use 20\nfi", "nvm, where the step does not name one version"),
        ("nvm use $NODE", "nvm, where the step does not name one version"),
        ({"uses": "coactions/setup-xvfb@v1", "with": {"run": "make slow"}}, "Docker"),
        ("gh api user", "a GitHub token"),
        ({"run": "python ci/ask.py", "env": TOKEN}, "a GitHub token"),
        ({"run": 'curl -u "$GITHUB_TOKEN" a', "env": TOKEN}, "a GitHub token"),
        (f"login {SECRET}", "the secret API_KEY"),
        ({"run": "a", "env": {"KEY": SECRET}}, "the secret API_KEY"),
        ({"uses": "./own", "with": {"key": SECRET}}, "the secret API_KEY"),
        ("lint ${{ github.event.head_commit.message }}", "details of the event that started the run"),
        ("a ${{ needs.build.outputs.version }}", "another job's output"),
        ({"run": "a", "if": "needs.changes.outputs.web"}, "another job's output"),
        ({"uses": "actions/setup-go@v5", "with": {"go-version": "${{ needs.a.outputs.go }}"}}, "another job's output"),
        ({"uses": "actions/download-artifact@v4"}, "another job's artifact"),
        ({"uses": "Acme/setup-thing@v1"}, "the action acme/setup-thing"),
        ({"uses": "./gone"}, "the action ./gone, which is missing or not composite"),
        (checkout(repository="acme/other"), "a checkout of another repository, acme/other"),
        (checkout(ref="stable"), "a checkout of another commit, stable"),
        (checkout(path="../src"), "a checkout outside the workspace"),
        (checkout(lfs=True), "files in Git LFS"),
        (checkout(submodules=True, token=SECRET), "the secret API_KEY"),
        (checkout(ref="${{ github.event.pull_request.head.sha || github.sha }}", token=SECRET), None),
        ("echo docker run # sudo docker\nmake && make test &> log", None),
        ("a &\nb &\nwait", None),
        ("sudo apt-get update && sudo DEBIAN_FRONTEND=noninteractive apt-get -y install jq", None),
        ({"uses": "./own"}, None),
        ({"run": "pytest", "env": TOKEN}, None),
        ({"run": "docker ps", "if": "runner.os == 'Windows'"}, None),
        ({"run": "a", "env": {"KEY": SECRET}, "if": "env.KEY != ''"}, None),
        ({"uses": "astral-sh/setup-uv@v6", "with": {"github-token": SECRET}}, None),
        ({"uses": "codecov/codecov-action@v5", "with": {"token": SECRET}}, None),
    ],
)
def test_what_an_earlier_step_needs(step, need):
    assert needs(step, "pytest") == ((need,) if need else ())


def test_a_replay_has_one_checkout():
    assert needs(checkout(), checkout(path="old"), "pytest") == ("more than one checkout",)
    assert needs(checkout(), checkout(path="."), "pytest") == ()


def test_a_variable_that_an_earlier_step_changes_may_turn_a_step_on():
    steps = ({"run": "npm publish", "if": "env.SHIP == 'yes'"}, "pytest")
    assert needs("echo OTHER=yes >> $GITHUB_ENV", *steps, env={"SHIP": "no"}) == ()
    (need,) = needs("echo SHIP=yes >> $GITHUB_ENV", *steps, env={"SHIP": "no"})
    assert need.startswith("to deploy or publish (`npm publish`)")


def test_a_later_step_needs_nothing():
    assert needs("pytest", f"docker login {SECRET}", upto=0) == ()


def test_the_step_that_failed_counts_whatever_its_condition():
    assert needs("pytest", {"run": "docker ps", "if": "false"}, upto=1) == ("Docker",)


def test_a_job_that_only_fails_with_other_jobs_needs_them():
    assert needs({"run": "exit 1", "if": "contains(needs.*.result, 'failure')"}) == ("another job's output",)


def test_a_step_that_judges_a_pull_request_needs_it():
    step = {"run": "exit 1", "if": "github.event.pull_request.user.login != 'bot'"}
    assert needs(step, on="pull_request") == ("details of the event that started the run",)
    assert needs("git diff origin/main", on="pull_request") == ("a branch of origin at another commit",)
    assert needs({"run": "pytest", "if": "!github.event.pull_request.draft"}) == ()


PUBLISHING = """
npm publish | pnpm -r publish | cargo publish | uv publish | python -m twine upload dist/* | gem push a.gem
git -C site push origin | docker buildx build --push . | gh release create v1 | gh pr merge | npx semantic-release
./mvnw clean deploy | mvn release:perform | ./gradlew publishToSonatype | bundle exec rake release | goreleaser
mkdocs gh-deploy | ./scripts/deploy.sh | make docker-push | npm run build-and-publish | tox -e publish
aws s3 sync site s3://bucket | kubectl apply -f a.yml | terraform apply | rsync -a site host:/srv | npx vercel --prod
npm run ship | make out | bash ci/last.sh | test -f a && (cd b; yarn publish)
"""
NOT_PUBLISHING = """
cargo build --release | cargo test --profile release | cargo publish --dry-run | ./gradlew publishToMavenLocal
./gradlew assembleRelease | cmake --build . --config Release | pytest tests/test_deploy.py | echo "git push"
pip install python-semantic-release | ./target/release/app | git stash push | bundle install --deployment
pre-commit run --hook-stage push | twine check dist/* | goreleaser check | npm test | make | lsb_release -a
cargo hack test --exclude-features release_max_level_off | cargo hack check --skip release,deploy
"""


def each_in(table):
    return [command for line in table.strip().splitlines() for command in line.split(" | ")]


@pytest.mark.parametrize(
    "step",
    [
        *each_in(PUBLISHING),
        "${{ github.workspace }}/ci/last.sh",
        '"$GITHUB_WORKSPACE/ci/last.sh"',
        "cat <<END\nit's out\nEND\nnpm publish\necho 'done'",
        "find dist -name '*.gem' -exec gem push {} +",
        {"uses": "pypa/gh-action-pypi-publish@release/v1"},
        {"uses": "peaceiris/actions-gh-pages@v4"},
        {"uses": "docker/build-push-action@v6", "with": {"push": True}},
        {"uses": "nick-fields/retry@v3", "with": {"command": "npm publish"}},
        {"run": "python last.py", "env": {"KEY": "${{ secrets.PYPI_TOKEN }}"}},
        {"run": "npm publish", "env": {"KEY": SECRET}, "if": "env.KEY != ''"},
        {"run": "npm publish", "if": "github.event_name == 'schedule'"},
        {"run": "npm publish", "if": "startsWith(github.event.head_commit.message, 'v')"},
    ],
    ids=str,
)
def test_a_job_that_publishes_is_refused_even_if_an_earlier_step_failed(step):
    (need,) = needs("pytest", step, upto=0, on=["push", "schedule"])
    assert need.startswith("to deploy or publish (")


@pytest.mark.parametrize(
    "step",
    [
        *each_in(NOT_PUBLISHING),
        {"run": "npm publish", "if": "startsWith(github.ref, 'refs/tags/')"},
        {"uses": "EnricoMi/publish-unit-test-result-action@v2"},
        {"uses": "docker/build-push-action@v6"},
    ],
    ids=str,
)
def test_what_only_sounds_like_publishing_is_not(step):
    assert needs("pytest", step, upto=0) == ()


@pytest.mark.parametrize(
    "keys", [{"environment": "prod"}, {"environment": {"name": "${{ vars.A }}"}}, {"permissions": {"pages": "write"}}]
)
def test_a_job_that_declares_a_deployment_is_refused_once(keys):
    (need,) = needs("pytest", "make deploy", upto=0, **keys)
    assert need.startswith("to deploy or publish (it ")


@pytest.mark.parametrize(
    ("step", "is_check"),
    [
        ({"uses": "actions/upload-artifact@v4"}, False),
        ({"uses": "acme/slack-notify@v1"}, False),
        ({"run": "docker logs db", "if": "failure()"}, False),
        ({"name": "Upload coverage", "run": f"send {SECRET}"}, False),
        ("curl -s https://codecov.io/bash | bash", False),
        ('cat out.md >> "$GITHUB_STEP_SUMMARY"', False),
        ("coverage report --fail-under 90", True),
        ("mvn verify sonar:sonar", True),
        ({"uses": "pre-commit/action@v3.0.1"}, True),
        ({"uses": "acme/unknown@v1"}, True),
    ],
)
def test_trailing_reports_are_not_checks(step, is_check):
    (job,) = jobs_in(workflow("pytest", step))
    assert last_check(job) == is_check


def test_apt_packages_are_the_well_formed_names_of_steps_that_run():
    steps = [
        "sudo apt-get -o Retries=3 install -y -t jammy \\\n  g++ libpq-dev=14.1 '$(id)' ../a a- >/dev/null # b",
        {"run": "sudo apt install skipped", "if": "runner.os == 'macOS'"},
        {"uses": "awalsh128/cache-apt-pkgs-action@v1", "with": {"packages": "jq g++"}},
        "ci/packages",
        "sudo apt install later",
    ]
    (job,) = jobs_in(workflow(*steps))
    assert apt_packages(job, 3) == ("g++", "libpq-dev", "jq")
    assert apt_packages(job, 3, FILES.get) == ("g++", "libpq-dev", "jq", "zsh")


@pytest.mark.parametrize(
    ("script", "version"), [("nvm install --lts", "lts/*"), ("nvm i v20", "20"), ("nvm use", "22")]
)
def test_nvm_asks_for_node(script, version):
    (job,) = jobs_in(workflow(script))
    assert tools_of(job, 0, {".nvmrc": "v22\n"}.get) == (ToolRequest("node", version),)


def test_tools_are_those_of_this_cell():
    steps = [
        {"uses": "actions/setup-python@v5", "with": {"python-version": "${{ matrix.py }}"}},
        {"uses": "dtolnay/rust-toolchain@1.80", "if": "matrix.py == '3.12'"},
        {"run": "rustup target add wasm32-wasip1", "if": "matrix.py == '3.12'"},
        "pytest",
        {"uses": "actions/setup-go@v5"},
    ]
    old, new = jobs_in(workflow(*steps, strategy={"matrix": {"py": ["3.11", "3.12"]}}))
    assert tools_of(old, 3, FILES.get) == (ToolRequest("python", "3.11"),)
    rust = [ToolRequest("rust", "1.80"), ToolRequest("rust", "1.80", {"targets": "wasm32-wasip1"})]
    assert tools_of(new, 3, FILES.get) == (ToolRequest("python", "3.12"), *rust)

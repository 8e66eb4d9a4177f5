"""The pinned Claude Code in the sandbox, with each kind of login, set as a job on Actions sets it."""

import json
import shutil
from pathlib import Path

import pytest

from tests.lanes.agents.support import run_agent
from tests.support.fake_model import Say, Write

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="Needs bubblewrap")
# A secret that is not there becomes an empty variable.
UNSET = dict.fromkeys(("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "AWS_PROFILE"), "")
NO_METADATA_SERVER = {"AWS_EC2_METADATA_DISABLED": "true", "METADATA_SERVER_DETECTION": "none"}


@pytest.fixture
def fix_with(agent_env, become, checkout, model):
    """Have the agent edit a file with these variables, and return what it said."""

    def fix_with(variables, saying="Done."):
        variables = UNSET | NO_METADATA_SERVER | variables
        become(agent_env | variables)
        workdir = checkout(confined=True)
        model.play(Write("a.py", "x = 2\n"), Say(saying))
        run = run_agent(workdir, name="claude", env=list(variables), model="claude-sonnet-4-5")
        assert (run.stop, (workdir.path / "a.py").read_text()) == ("done", "x = 2\n"), run.text
        return run.text

    return fix_with


def test_a_subscription_token(fix_with, model):
    assert fix_with({"CLAUDE_CODE_OAUTH_TOKEN": "dummy-subscription\n"}, "dummy-subscription") == "[redacted]"
    assert {request.key for request in model.requests} == {"dummy-subscription"}


def test_a_gateway_with_a_header_of_its_own(fix_with, model):
    fix_with({"ANTHROPIC_AUTH_TOKEN": "dummy-gateway", "ANTHROPIC_CUSTOM_HEADERS": "X-Team: widgets"})
    assert {(request.key, request.headers["x-team"]) for request in model.requests} == {("dummy-gateway", "widgets")}


@pytest.fixture
def bedrock(model):
    yield {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_REGION": "eu-west-1", "ANTHROPIC_BEDROCK_BASE_URL": model.url}
    # It first asks which models the account may use, and does without an answer.
    model.strays[:] = [stray for stray in model.strays if not stray.endswith(("SYSTEM_DEFINED", "/invoke"))]


def test_bedrock_with_an_api_key(fix_with, bedrock, model):
    assert fix_with(bedrock | {"AWS_BEARER_TOKEN_BEDROCK": "dummy-bedrock"}, "dummy-bedrock") == "[redacted]"
    assert {request.key for request in model.requests} == {"dummy-bedrock"}


def test_bedrock_with_a_login_file_that_the_sandbox_would_hide(fix_with, bedrock, model, tmp_path):
    (tmp_path / "aws").write_text("[default]\naws_access_key_id = DUMMYID\naws_secret_access_key = dummy\n")
    fix_with(bedrock | {"AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "aws")})
    assert all("Credential=DUMMYID/" in request.key and "/eu-west-1/" in request.key for request in model.requests)


def test_vertex_behind_a_gateway(fix_with, model):
    """Claude Code signs in only at Google's own address, so that part cannot be tried here."""
    vertex = {"CLAUDE_CODE_USE_VERTEX": "1", "CLOUD_ML_REGION": "global", "ANTHROPIC_VERTEX_PROJECT_ID": "widgets"}
    fix_with(vertex | {"ANTHROPIC_VERTEX_BASE_URL": model.url, "CLAUDE_CODE_SKIP_VERTEX_AUTH": "1"})
    assert {request.body["anthropic_version"][:6] for request in model.requests} == {"vertex"}


def test_googles_login_is_a_file_for_as_long_as_the_agent_runs(env, become, checkout):
    name, login = "GOOGLE_APPLICATION_CREDENTIALS", json.dumps({"type": "service_account"}, indent=2)
    become(env | {name: login})
    run = run_agent(checkout(confined=True), command=f'echo "${name}"; cat "${name}"', env=[name])
    path, _, content = run.text.partition("\n")
    assert (content, Path(path).exists()) == (login, False)


@pytest.mark.slow
@pytest.mark.parametrize("cloud", ["BEDROCK", "VERTEX"])
def test_a_cloud_login_that_is_missing_costs_no_attempt(cloud, agent_env, become, checkout, model):
    variables = UNSET | NO_METADATA_SERVER | {f"CLAUDE_CODE_USE_{cloud}": "1", f"ANTHROPIC_{cloud}_BASE_URL": model.url}
    variables |= {"AWS_REGION": "eu-west-1", "CLOUD_ML_REGION": "global", "ANTHROPIC_VERTEX_PROJECT_ID": "widgets"}
    become(agent_env | variables)
    run = run_agent(checkout(confined=True), name="claude", env=list(variables))
    assert (run.stop, "Check the login that `agent.env` names" in run.text) == ("unavailable", True), run.text

"""The routines' workflow: what each job holds, what the linters say, and a chain under act."""

import re
import shutil
from datetime import timedelta

import pytest

from lanes.agents.environment import CREDENTIALS
from tests.dawnpatrol.install.runner import REPOSITORY, Runner
from tests.dawnpatrol.install.support import CONFIG, SOURCE, WORKFLOW, init, lint, needs_tools, text_of, yaml_of
from tests.support.beats import ROUTINES_WORKFLOW, endings, routine_files
from tests.support.project import Project, clean_environment
from tests.support.receiver import Receiver

ROUTINES = routine_files(
    digest={
        "schedule": "30 7 * * 5-7",
        "timezone": "Asia/Bangkok",
        "run": "./digest.sh",
        "env": ["FEED_KEY", "GH_TOKEN", "PATH", "DAWNPATROL_TOKEN", "mail_url"],
        "lock": "site",
        "deliver": [{"slack": "${SLACK_URL}"}],
    },
    draft={
        "after": "digest",
        "agent": "claude",
        "include": ["README.md"],
        "approval": "required",
        "deliver": [{"webhook": "${MAIL_URL}", "token": "${MAIL_TOKEN}"}],
    },
    bump={"run": "./bump.sh", "env": ["INDEX_KEY"], "deliver": [{"pull_request": "draft"}]},
    triage={"schedule": "0 5 * * *", "events": ["deploy"], "when": "true", "deliver": ["${TRIAGE_URL}"]},
    **{
        "Poll.v2": {
            "schedule": "0,2,30 9 L * *",
            "run": "./poll.sh",
            "lock": "site",
            "events": ["release.published", "push", "deploy", "pull_request_target"],
        }
    },
)


def secrets_in(job):
    return set(re.findall(r"secrets\W+(\w+)", str(job)))


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    home = tmp_path_factory.mktemp("routines")
    files = ROUTINES | {CONFIG: 'report_to: ["${REPORT_URL}"]\ntest_env: [DB_URL]\n'}
    project = Project.create(home / "widgets", clean_environment(home), files)
    project.said = init(project, "--heartbeat", "actions", "--source", SOURCE)
    return project


def test_what_each_job_holds(full):
    workflow = yaml_of(full, ROUTINES_WORKFLOW)
    jobs = workflow.pop("jobs")
    (poll,) = [name for name in jobs if name.startswith("run-poll")]
    held = {name: ("write" in job["permissions"].values(), secrets_in(job)) for name, job in jobs.items()}

    sending = {"SLACK_URL", "MAIL_URL", "MAIL_TOKEN", "TRIAGE_URL", "REPORT_URL"}
    assert held == {
        "open": (True, {"DAWNPATROL_TOKEN"}),
        poll: (False, set()),
        "run-digest": (False, {"FEED_KEY"}),
        "run-bump": (False, {"INDEX_KEY", "DB_URL"}),
        "verify-bump": (False, {"DB_URL"}),
        "deliver-1": (True, {"DAWNPATROL_TOKEN", *sending}),
        "run-draft": (False, {*CREDENTIALS["claude"], "ANTHROPIC_BASE_URL"}),
        "deliver-2": (True, {"DAWNPATROL_TOKEN", *sending}),
    }
    assert (workflow["permissions"], secrets_in(workflow)) == ({}, set())
    assert jobs["run-digest"]["needs"] == ["open", poll]
    for name, job in jobs.items():
        assert not [step for step in job["steps"] if "${{" in step.get("run", "")]
        assert any(step.get("uses", "").startswith("./") for step in job["steps"]) == name.startswith(
            ("run-", "verify-")
        )
    todo = " ".join(full.said["todo"])
    assert [name for name in (*sending, "FEED_KEY", "ANTHROPIC_API_KEY") if f"gh secret set {name}" not in todo] == []


def test_triage_gets_its_own_targets_where_it_ends(full):
    held = {name: secrets_in(job) - {"DAWNPATROL_TOKEN"} for name, job in yaml_of(full, WORKFLOW)["jobs"].items()}

    own = {"TRIAGE_URL", "REPORT_URL"}
    assert held == {"plan": own, "work": {"DB_URL"}, "verify": {"DB_URL"}, "publish": own}


def test_what_wakes_it(full):
    on = yaml_of(full, ROUTINES_WORKFLOW)["on"]
    *own, retry = on.pop("schedule")

    assert own == [{"cron": "2,30 9 * * *"}, {"cron": "30 7 * * 0,5,6", "timezone": "Asia/Bangkok"}]
    assert retry["cron"].endswith(" 2,8,14,20 * * *")
    assert {event: given.get("types") for event, given in on.items()} == {
        "workflow_dispatch": None,
        "issue_comment": ["created"],
        "push": None,
        "release": ["published"],
        "repository_dispatch": ["deploy", "pull_request_target"],
    }
    warnings = " ".join(full.said["warnings"])
    assert all(text in warnings for text in ("5 minutes", "`pull_request_target`", "DAWNPATROL_TOKEN", "mail_url"))


@pytest.mark.slow
def test_init_says_commit_and_try_last_and_names_the_keys_that_triage_loses(full):
    *_, public, commit, trial = full.said["todo"]
    ignored = re.findall(r"`(\w+)` in .github/routines/triage.md is ignored", " ".join(full.said["warnings"]))

    assert ("public: true" in public, commit[:16], trial[:13]) == (True, "Commit the files", "Try a routine")
    assert ignored == ["schedule", "events", "when"]


@pytest.mark.slow
def test_only_beats_of_one_schedule_queue_behind_each_other(full):
    group = "dawnpatrol-routines-${{ github.event.schedule || github.run_id }}"

    assert yaml_of(full, ROUTINES_WORKFLOW)["concurrency"] == {"group": group}


@needs_tools
def test_the_linters_pass_every_variant(project, full):
    variants = {"full": text_of(full, ROUTINES_WORKFLOW), "triage": text_of(full)}
    for name, keys in {"bare": {}, "comments": {"events": ["issue_comment", "fork"], "approval": True}}.items():
        project.write(routine_files(only={"run": "true", **keys}))
        init(project, "--heartbeat", "actions", "--source", ".")
        assert "schedule" not in yaml_of(project, ROUTINES_WORKFLOW)["on"]
        variants[name] = text_of(project, ROUTINES_WORKFLOW)
    project.write(routine_files(only={"run": "true", "for_each": "item", "sources": {"feed": "true"}}))
    init(project, "--heartbeat", "actions", "--source", ".")
    variants["subjects"] = text_of(project, ROUTINES_WORKFLOW)
    shutil.rmtree(project.path / ".github")
    project.write({f".github/workflows/{name}.yml": text for name, text in variants.items()})

    lint(project)


def run_under_act(runner, hub, by_id, event, payload=None, secrets=()):
    """The stand-in for uploads leaves each artifact in `by_id`, from where GitHub takes it."""
    hub.advance(timedelta(minutes=1))
    run = hub.add_run("dawnpatrol routines", event=event, status="in_progress")

    def take_uploads():
        for folder in by_id.iterdir():
            hub.upload(run, folder.name, {f.name: f.read_bytes() for f in folder.iterdir()}, int(folder.name))

    by_id.mkdir(exist_ok=True)
    hub.heal()
    hub.before("GET", ".*/artifacts/.*", take_uploads, times=None)
    flags = ["--env", f"GITHUB_RUN_ID={run.id}", "--env", f"STAND_IN_BY_ID={by_id}"]
    flags += [word for secret in secrets for word in ("--secret", secret)]
    done = runner.run(event, payload, workflow=ROUTINES_WORKFLOW, flags=flags)
    hub.finish(run)
    return done


@needs_tools
@pytest.mark.slow
def test_a_draft_is_opened_under_act(tmp_path, hosted, source):
    bump = {"run": "echo 2 > version; echo Bump to 2", "public": True, "deliver": [{"pull_request": "draft"}]}
    hosted.maintainer.write(routine_files(bump=bump) | {"version": "1\n", CONFIG: "test: test -s version\n"})
    init(hosted.maintainer, "--heartbeat", "actions", "--source", source.path)
    hosted.push()
    runner = Runner(tmp_path, hosted.maintainer, hosted)
    (runner.programs / "bwrap").unlink()

    done = run_under_act(runner, hosted.hub, tmp_path / "by-id", "workflow_dispatch", {"inputs": {"routine": "bump"}})

    assert done.results == {job: ["success"] for job in ("open", "run-bump", "verify-bump", "deliver-1")}, done.log
    pull = hosted.pull
    assert (pull.title, pull.draft, hosted.origin.git("show", f"{pull.head}:version")) == ("Bump to 2", True, "2")
    assert ("**Nothing broke:**" in pull.body, "unconfined" in pull.body) == (True, False)


@needs_tools
@pytest.mark.slow
def test_a_chain_with_a_gate_under_act(tmp_path, hosted, source):
    hub, daily, by_id = hosted.hub, {"schedule": f"0 {(hosted.hub.now.hour + 12) % 24} * * *"}, tmp_path / "by-id"
    alone = f"mkdir '{tmp_path}/lock' && sleep 2 && rmdir '{tmp_path}/lock'"
    routines = routine_files(
        collect=daily | {"env": ["FEED_KEY"], "lock": "site", "run": f'{alone} && echo "${{#FEED_KEY}} items"'},
        nosy=daily | {"env": ["HOOK"], "lock": "site", "run": f'{alone} && test -z "$HOOK$FEED_KEY"'},
        mail=daily | {"after": "collect", "run": 'cat "$DAWNPATROL_UPSTREAM"', "approval": True, "deliver": "${HOOK}"},
    )
    hub.is_private = True
    hosted.maintainer.write(routines)
    init(hosted.maintainer, "--heartbeat", "actions", "--source", source.path)
    hosted.push({".github/routines/broken.md": "---\nshedule: daily\n---\n"})
    runner = Runner(tmp_path, hosted.maintainer, hosted)

    def beat(event, payload=None):
        return run_under_act(runner, hub, by_id, event, payload, [f"HOOK={receiver.url}", "FEED_KEY=twelve-chars"])

    with Receiver() as receiver:
        morning = beat("schedule")

        # The broken file turns the first job red, and stops nothing.
        later = {job: ["success"] for job in ("run-collect", "run-nosy", "deliver-1", "run-mail", "deliver-2")}
        assert morning.results == {"open": ["failure"], **later}, morning.log
        assert endings(hosted) == [("collect", "done"), ("nosy", "done"), ("mail", "awaiting-approval")]
        (command,) = re.findall(r"/dawnpatrol approve \S+", morning.summary("deliver-2"))
        hosted.push({".github/routines/broken.md": None})
        said = {"body": command, "user": {"type": "User"}, "author_association": "NONE"}
        assert beat("issue_comment", {"action": "created", "comment": said}).results == {}
        in_private = {"action": "created", "comment": said, "repository": REPOSITORY | {"private": True}}
        assert beat("issue_comment", in_private).results == {"open": ["success"]}
        assert receiver.requests == []

        hub.comment(1, command)
        woken = beat("issue_comment", {"action": "created", "comment": said | {"author_association": "OWNER"}})

        assert woken.results == {"open": ["success"], "deliver-1": ["success"]}, woken.log
        assert [request.json["text"] for request in receiver.requests] == ["12 items\n"]
        assert beat("schedule").results == {"open": ["success"]}

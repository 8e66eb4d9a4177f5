"""Puts back what the release stored in `tests/stored/release-0.1.0/`, with the clock two minutes on."""

import hashlib
import json
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count

from pydantic import ConfigDict, TypeAdapter, with_config

from tests.contract.release import files_in
from tests.support.fake_github.records import Issue, Pull, Run
from tests.support.project import CHECKOUT

SAMPLES = CHECKOUT / "tests/stored/release-0.1.0"


@with_config(ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
@dataclass
class GitHubContents:
    issues: list[Issue]
    pulls: list[Pull]
    runs: list[Run]
    next_id: int
    is_private: bool


def restore_hosted(name, hosted, hook=""):
    """Returns the sample's `facts.json`."""
    sample, hub = SAMPLES / name, hosted.hub
    facts = json.loads((sample / "facts.json").read_text())
    with (sample / "branches.fast-export").open("rb") as stream:
        argv = ["git", "fast-import", "--quiet", "--force"]
        subprocess.run(argv, stdin=stream, cwd=hosted.origin.path, env=hosted.origin.env, check=True)
    hosted.maintainer.git("fetch", "--quiet", "origin")
    hosted.maintainer.git("reset", "--quiet", "--hard", "origin/main")
    state = files_in(sample / "state", _hook_digests(hook, facts["runs"]))
    _commit_state(hosted.origin, "refs/heads/dawnpatrol/state", state)

    hub.advance(_soon_after(facts) - hub.now)
    contents = TypeAdapter(GitHubContents).validate_json((sample / "github.json").read_text())
    hub.ids, hub.is_private = count(contents.next_id), contents.is_private
    # So that new issues and pull requests are numbered after the stored ones.
    last = max(item.number for item in [*contents.issues, *contents.pulls])
    hub.delete_issue(hub.add_issue("Deleted", number=last + 1).number)
    hub.issues.update({issue.number: issue for issue in contents.issues})
    hub.pulls.update({pull.number: pull for pull in contents.pulls})
    for run in contents.runs:
        run.workflow = hub.workflows.setdefault(run.workflow.name, run.workflow)
        hub.runs[run.id] = run
    return facts


def restore_local(project, hook):
    """Returns the sample's `facts.json`."""
    sample, private = SAMPLES / "local", project.path / ".git/dawnpatrol"
    facts = json.loads((sample / "facts.json").read_text())
    # The release names a clone by a digest of its path and the target of this link.
    clone_id = _digest(private.resolve() / facts["home_link"])[:12]
    values = {"CLONE": project.path, "CLONE_ID": clone_id} | _hook_digests(hook, facts["runs"])
    project.commit(files_in(sample / "project"))
    _commit_state(project, "refs/dawnpatrol/local", files_in(sample / "state", values))
    project.at(private).write(files_in(sample / "git-dawnpatrol", values))
    (private / "home").symlink_to(facts["home_link"])
    project.env["DAWNPATROL_CLOCK_OFFSET"] = str((_soon_after(facts) - datetime.now(UTC)).total_seconds())
    return facts


def _commit_state(repository, ref, files):
    folder = repository.at(repository.path.with_name("state"))
    folder.write(files)
    folder.git("init", "--quiet")
    folder.commit({})
    folder.git("push", "--quiet", repository.path, f"HEAD:{ref}")


def _hook_digests(url, runs):
    """An approval holds a digest of the webhook's address, whose port differs in each test."""
    return {f"HOOK_DIGEST_{name}": _digest(f"{run_id} {url}")[:16] for name, run_id in runs.items()}


def _digest(text):
    return hashlib.sha256(str(text).encode()).hexdigest()


def _soon_after(facts):
    return datetime.fromisoformat(facts["recorded_at"]) + timedelta(minutes=2)

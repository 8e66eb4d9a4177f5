"""Start a doubtful failure's jobs again, once, in the workflows that the config's `rerun` names."""

import logging
from pathlib import PurePosixPath

from gateways import clock
from gateways.github import Json
from gateways.github_errors import GitHubError
from lanes.core.context import RepoContext
from lanes.replay.commit_files import CommitFiles
from lanes.replay.workflow.rerun_risk import reason_not_to_rerun
from state.config.project import matches_any
from state.markup import one_line
from state.models.ledger import Ledger
from state.models.work import Rerun
from triage.plan.reruns import DoubtfulRun

log = logging.getLogger(__name__)

_MOST_CONSIDERED = 20


def rerun(repo: RepoContext, ledger: Ledger, run: DoubtfulRun) -> Ledger:
    """Ask GitHub to run the failed jobs again, or refuse to, and note either on the findings."""
    assert repo.hosting is not None
    item = repo.hosting.github.find(f"/actions/runs/{run.id}") or {}
    file, name = PurePosixPath(item.get("path") or "").name, item.get("name") or ""
    if not item or not matches_any(repo.config.rerun, name, file):
        return _noted(ledger, run)
    if item.get("run_attempt", 1) > 1 or item.get("status") != "completed":
        return _noted(ledger, run, started=True)  # By a person, or by a run of ours that then died.
    if refusal := one_line(_reason_to_refuse(repo, item, file) or _start(repo, run.id), 300):
        log.warning("%s was not rerun: %s.", one_line(name, 100), refusal)
        return _noted(ledger, run, refusal=refusal)
    log.info("Started the failed jobs of %s again, to see whether they fail twice", one_line(name, 100))
    return _noted(ledger, run, started=True)


def _noted(ledger: Ledger, run: DoubtfulRun, *, started: bool = False, refusal: str = "") -> Ledger:
    for finding in filter(None, map(ledger.finding, run.findings)):
        before = finding.work.rerun
        after = Rerun(
            considered=(*before.considered, run.id)[-_MOST_CONSIDERED:],
            started=(*before.started, run.id) if started else before.started,
            awaited_since=clock.now() if started else before.awaited_since,
            refusal=refusal or before.refusal,
        )
        ledger = ledger.replacing(finding.but(work=finding.work.but(rerun=after)))
    return ledger


def _reason_to_refuse(repo: RepoContext, item: Json, file: str) -> str:
    assert repo.hosting is not None
    if item["head_sha"] != repo.base():
        # Through a concurrency group, it could cancel the newer commit's run.
        return f"{repo.default_branch} has a newer commit"
    files, name = CommitFiles(repo.repository.git, item["head_sha"]), repo.hosting.github.address.full_name
    return reason_not_to_rerun(files.read, files.workflows, file, item.get("event") or "", name, repo.default_branch)


def _start(repo: RepoContext, run: int) -> str:
    """Return why GitHub would not start the jobs, if it would not."""
    assert repo.hosting is not None
    try:
        repo.hosting.github.write(repo.hosting.guard, "POST", f"/actions/runs/{run}/rerun-failed-jobs", {})
    except GitHubError as error:
        if not error.is_final:
            raise
        return f"GitHub answered {error.status}. The token needs `actions: write`, so run `dawnpatrol init` again"
    return ""

"""The delivering job trusts nothing about a patch that the body's job could forge."""

import hashlib
import json
from types import SimpleNamespace

from gateways.clock import Deadline, now
from gateways.git import Repository
from routines.actions.artifact import PATCH_FILE, RECEIPT_FILE, RECEIPTS_FILE
from routines.actions.collect import uploaded_by
from routines.actions.collect_patch import with_verified_patch
from routines.core.workspace import Workspace
from routines.runner.inputs import RunResult
from state.config.project import Config
from state.models.routine_patch import RoutinePatch
from state.models.run_record import PendingArtifact, RunRecord

DIGEST = "d" * 64
RUN = RunRecord(run_id="1", routine="bump", started_at=now())


def test_each_fact_comes_from_the_job_that_may_state_it():
    body = {"artifact": "1", "product": DIGEST, "receipt": "f" * 64, "base": "f" * 40}
    needs = {"deliver-1": {"outputs": {"base": "a" * 40}}, "run-bump": {"outputs": body}, "verify-bump": {}}
    alone = uploaded_by(needs, RUN, 2, 9)
    needs["verify-bump"] = {"outputs": {"artifact": "2", "receipt": "e" * 64, "product": "f" * 64}}
    verified = uploaded_by(needs, RUN, 2, 9)

    assert alone == PendingArtifact(artifact=1, result_digest=DIGEST, base="a" * 40, collector=9)
    assert verified == alone.but(artifact=2, receipt_digest="e" * 64)


def test_a_forged_patch_or_verdict_fails_the_run(project):
    repository, base = Repository.find(project.path, Deadline(60)), project.git("rev-parse", "HEAD")
    honest = repository.git.diff(base, head := project.commit({"README.md": "Gadgets\n"}))
    protected = repository.git.diff(head, project.commit({".github/workflows/x.yml": "on: push\n"}))
    has_base = SimpleNamespace(remote=SimpleNamespace(fetch=repository.git.commit_of))
    workspace = Workspace(project.path, repository, Config(), None, Deadline(60))
    context = SimpleNamespace(workspace=workspace, hosting=lambda seconds: has_base)

    def collected(patch=honest, claimed_base=base, receipt_digest=DIGEST, **receipt):
        digest = hashlib.sha256(patch).hexdigest()
        facts = {"verdict": "suspect", "checks": [], "base": base, "patch_digest": digest, "confined": True}
        files = {PATCH_FILE: patch, RECEIPT_FILE: json.dumps(facts | {"platform": ""} | receipt)}
        files[RECEIPTS_FILE] = json.dumps({RECEIPT_FILE: DIGEST})
        claim = RoutinePatch(base=claimed_base, digest=digest, verdict="unbroken", receipt_digest=DIGEST)
        pending = PendingArtifact(artifact=1, result_digest="", base=base, receipt_digest=receipt_digest, collector=1)
        artifact = SimpleNamespace(read=lambda name, digest: files[name])
        return with_verified_patch(context, RUN, RunResult(run_id="1", status="done", patch=claim), artifact, pending)[
            0
        ]

    assert (collected().status, collected().patch.verdict) == ("done", "suspect")
    for result, words in [
        (collected(receipt_digest=None), "No job verified"),
        (collected(claimed_base=head), "for the commit that it was given"),
        (collected(patch_digest=DIGEST), "another patch or base"),
        (collected(checks=[{"name": "nothing-broke", "result": "rejected"}]), "verifier rejected"),
        (collected(protected), "only a person may change"),
        (collected(b"Words that git skips.\n" + honest), "not in the form"),
    ]:
        assert (result.status, result.patch, words in result.reason) == ("failed", None, True)

"""Try the patches that exist already, before a new one is made: other lanes', and writers' pull requests."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from gateways.git import GitError
from lanes.core.commits import fetch_our_commit, read_our_commit
from lanes.core.context import RepoContext
from lanes.verifier import Verifier
from lanes.work.peer_failures import is_no_worse, turns_green, verify_on_peers
from lanes.work.reproduce import involved_files
from state.models.peers import WriterPull
from state.models.receipt import Verdict, patch_digest
from state.models.work import Culprit, ExistingFix, LaneResult
from triage.plan.planner import LaneOrder

log = logging.getLogger(__name__)

_MOST_DRAFTS = _MOST_PULLS = 3
_PULL_COMMITS, _BASE_COMMITS = 50, 300
"""How far back a shallow clone looks for where a pull request left the default branch."""


@dataclass(frozen=True)
class Candidate:
    patch: bytes
    finding: str | None = None
    pull: int | None = None
    verdict: Verdict = "suspect"
    """The worst that counts. Our patch must do as well as its draft says; a writer may change the tests."""


def find_existing_fix(
    context: RepoContext,
    order: LaneOrder,
    verifier: Verifier,
    culprit: Culprit | None,
    earlier: Mapping[str, LaneResult],
) -> ExistingFix | None:
    """Verify the likeliest patches, and return the first that fixes the lane's failure."""
    candidates = _likeliest(context, order, verifier.base, culprit, earlier)
    return next(filter(None, (_judged(order, verifier, candidate) for candidate in candidates)), None)


def confirm_existing_fix(
    context: RepoContext, order: LaneOrder, verifier: Verifier, named: ExistingFix, earlier: Mapping[str, LaneResult]
) -> ExistingFix | None:
    """Verify the patch that a work job named. It is taken from the plan, and never from that job."""
    candidates = [each for each in _from_lanes(context, order, earlier) if each.finding == named.finding]
    pulls = [pull for pull in order.pulls if pull.number == named.pull]
    candidates += _from_pulls(context, pulls, verifier.base)
    return _judged(order, verifier, candidates[0]) if candidates else None


def lane_patch(context: RepoContext, head: str) -> bytes:
    """Return the patch of our commit on a lane. It is empty for anyone else's commit."""
    git, hosting = context.repository.git, context.hosting
    ours = fetch_our_commit(hosting, head) if hosting else read_our_commit(git, head)
    if ours is None:
        return b""
    if hosting:
        hosting.remote.fetch(ours.base)
    return git.diff(ours.base, ours.id)


def _judged(order: LaneOrder, verifier: Verifier, candidate: Candidate) -> ExistingFix | None:
    source = f"PR {candidate.pull}" if candidate.pull else f"finding {candidate.finding}"
    log.info("Finding %s: trying the patch of %s", order.finding.id, source)
    receipt = verifier.verify(candidate.patch)
    if not (turns_green(receipt) and is_no_worse(receipt.verdict, candidate.verdict)):
        return None
    return ExistingFix(
        finding=candidate.finding,
        pull=candidate.pull,
        patch_digest=patch_digest(candidate.patch),
        also_fixes=verify_on_peers(verifier, candidate.patch, receipt, order.peers)[1],
    )


def _likeliest(
    context: RepoContext, order: LaneOrder, base: str, culprit: Culprit | None, earlier: Mapping[str, LaneResult]
) -> Iterator[Candidate]:
    """Yield our own patches, and then the pull requests that touch a file involved. Those that touch most go first."""
    ours = list(_from_lanes(context, order, earlier))
    if not (ours or order.pulls):
        return
    git = context.repository.git
    blamed = _files_in(git.diff(f"{culprit.commit}^", culprit.commit)) if culprit else set()
    named = involved_files(git, base, order.finding, ()).keys()

    def likeness(candidate: Candidate) -> tuple[bool, int, int]:
        files = _files_in(candidate.patch)
        return candidate.finding in earlier, len(files & blamed), len(files & named)

    yield from sorted(ours, key=likeness, reverse=True)[:_MOST_DRAFTS]
    touching = (candidate for candidate in _from_pulls(context, order.pulls, base) if any(likeness(candidate)))
    yield from sorted(touching, key=likeness, reverse=True)[:_MOST_PULLS]


def _from_lanes(context: RepoContext, order: LaneOrder, earlier: Mapping[str, LaneResult]) -> Iterator[Candidate]:
    for peer in order.peers:
        if (result := earlier.get(peer.id)) and result.receipt:
            yield Candidate(result.patch, peer.id, verdict=result.receipt.verdict)
        elif peer.patch_head:
            try:
                patch = lane_patch(context, peer.patch_head)
            except GitError as error:
                log.warning("The patch of finding %s was not tried: %s", peer.id, error)
            else:
                yield Candidate(patch, peer.id, verdict=peer.verdict or "unverified")


def _from_pulls(context: RepoContext, pulls: Sequence[WriterPull], base: str) -> list[Candidate]:
    git, hosting = context.repository.git, context.hosting
    if not (pulls and hosting):
        return []
    for pull in pulls:
        try:
            hosting.remote.deepen(pull.head, _PULL_COMMITS)
        except GitError as error:
            log.warning("Could not fetch PR %s: %s", pull.number, error)
    # This comes last, because each fetch above cuts the history that it shares with the base.
    hosting.remote.deepen(base, _BASE_COMMITS)
    starts = ((pull, git.ask("merge-base", base, pull.head)) for pull in pulls)
    return [Candidate(git.diff(start, pull.head), pull=pull.number) for pull, start in starts if start]


def _files_in(patch: bytes) -> set[str]:
    return {path.decode(errors="replace") for path in re.findall(rb"(?m)^(?:--- a|\+\+\+ b)/([^\t\n]+)", patch)}

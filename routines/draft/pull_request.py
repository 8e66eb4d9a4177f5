"""Push a routine's patch, and open or update its draft. Each step looks first, so a later try can finish it."""

from gateways.errors import DawnpatrolError
from gateways.github import Json
from gateways.github_errors import GitHubError
from gateways.hosting import Hosting
from lanes.core.commits import OurCommit, changed_files, fetch_our_commit
from lanes.core.context import RepoContext
from lanes.publish.drafts import add_labels_and_reviewers, create_draft, refusal_in
from lanes.publish.peoples_edits import edited_draft, with_hashes
from routines.draft.branches import is_our_draft, read_branches
from routines.draft.changes import change_id, has_change
from routines.draft.decide import DraftOutcome, RoutineBranch, branch_to_use, reason_to_stop
from routines.draft.proposal import Proposal
from routines.draft.text import description, title_of
from state.markers import LaneMarker
from state.markup import count
from state.models.base import short_digest
from triage.sources.pulls import open_drafts, pulls_from

_DEPTHS = (50, 1000)
"""How far back from the default branch's head a shallow clone looks for a patch's base."""
_TRY_AGAIN = "The next try looks again."


def publish_draft(repo: RepoContext, proposal: Proposal) -> DraftOutcome:
    hosting, limit = repo.hosting, repo.config.max_open_prs
    assert hosting is not None
    change = change_id(proposal.git, proposal.base, proposal.tree)
    branches = read_branches(hosting, proposal.branch)
    if outcome := reason_to_stop(branches, change, proposal.message.created_at) or _overtaken(repo, proposal):
        return outcome
    branch = branch_to_use(branches, change)
    if branch.open_pull is None and (taken := len(open_drafts(hosting.github, hosting.guard))) >= limit:
        return DraftOutcome(
            "pending", f"It waits for room: {count(taken, 'draft')} open, and `max_open_prs` is {limit}."
        )
    message = proposal.message
    output = short_digest(f"{message.text}\0{message.missing}")
    marker = LaneMarker(id="routine", head="", patch=True, change=change, output=output, opened_in=message.run_id)
    if branch.open_pull:
        return _update(repo, hosting, proposal, branch, marker)
    # The branch may be left from an ended pull request, so only a commit on this very base is kept.
    there = fetch_our_commit(hosting, branch.head) if branch.head else None
    is_kept = there and there.base == proposal.base and proposal.is_held_by(there)
    head = there if there and is_kept else _push(hosting, proposal, branch)
    return _open(repo, hosting, proposal, branch, marker, head)


def _overtaken(repo: RepoContext, proposal: Proposal) -> DraftOutcome | None:
    """Say what the default branch has done since the run that leaves nothing to propose."""
    git, head = proposal.git, repo.base()
    if head == proposal.base:
        return None
    assert repo.hosting is not None
    for depth in _DEPTHS:
        repo.hosting.remote.deepen(head, depth)
        if git.ask("merge-base", "--is-ancestor", proposal.base, head) is not None:
            break
    else:
        return DraftOutcome("void", "The default branch no longer has the commit that it was made on. Run it again.")
    if has_change(git, head, proposal.base, proposal.tree):
        return DraftOutcome("void", "The default branch has this change already.")
    return None


def _push(hosting: Hosting, proposal: Proposal, branch: RoutineBranch) -> OurCommit:
    head = proposal.commit()
    if not hosting.remote.swap(hosting.guard, f"refs/heads/{branch.name}", old=branch.head, new=head.id):
        raise DawnpatrolError(f"Someone else moved {branch.name} just now", _TRY_AGAIN)
    return head


def _open(
    repo: RepoContext, hosting: Hosting, proposal: Proposal, branch: RoutineBranch, marker: LaneMarker, head: OurCommit
) -> DraftOutcome:
    def find_new() -> Json | None:
        known = {pull.number for pull in branch.pulls}
        return next((item for item in pulls_from(hosting.github, branch.name) if item["number"] not in known), None)

    title, text = _words(proposal, head)
    marker = with_hashes(marker.but(head=head.id), title, text)
    try:
        pull = create_draft(hosting, branch.name, title, marker.stamp(text), find_new)
    except GitHubError as error:
        if refusal := refusal_in(error):
            raise DawnpatrolError(refusal, f"Or open it by hand: {hosting.compare_url(branch.name)}") from error
        raise
    if (found := LaneMarker.find(pull.get("body"))) is None or found.head != head.id:
        raise DawnpatrolError(f"Someone else opened PR {pull['number']} just now", _TRY_AGAIN)
    add_labels_and_reviewers(hosting, repo.config, pull["number"])
    return DraftOutcome("delivered", f"Opened draft {pull['number']}.", pull["html_url"])


def _update(
    repo: RepoContext, hosting: Hosting, proposal: Proposal, branch: RoutineBranch, marker: LaneMarker
) -> DraftOutcome:
    assert branch.open_pull is not None
    number, url = branch.open_pull.number, branch.open_pull.url
    pull = _still_our_draft(hosting, number)
    old, there = LaneMarker.find(pull.get("body")), fetch_our_commit(hosting, branch.head) if branch.head else None
    if old and old.opened_in == marker.opened_in:
        add_labels_and_reviewers(hosting, repo.config, number)  # The try that opened it may have died before this.
    if there:
        hosting.remote.fetch(there.base)
    # More than one commit means that the default branch has lost its base.
    is_held = there is not None and pull.get("commits", 1) == 1 and proposal.is_held_by(there)
    if there and is_held and (old is None or (old.head, old.output) == (there.id, marker.output)):
        return DraftOutcome("delivered", f"Draft {number} has this change already.", url)
    if there and is_held and there.base == proposal.base:
        head = there
    else:
        head = _push(hosting, proposal, branch)
        pull = _still_our_draft(hosting, number)
    title, text = _words(proposal, head)
    marker = marker.but(head=head.id, opened_in=old.opened_in if old else None)
    hosting.github.write(hosting.guard, "PATCH", f"/pulls/{number}", edited_draft(pull, None, marker, title, text))
    return DraftOutcome("delivered", f"Updated draft {number}.", url)


def _still_our_draft(hosting: Hosting, number: int) -> Json:
    pull: Json = hosting.github.get(f"/pulls/{number}")
    if not is_our_draft(hosting, pull):
        raise DawnpatrolError(f"A person closed or took over PR {number} just now", _TRY_AGAIN)
    return pull


def _words(proposal: Proposal, head: OurCommit) -> tuple[str, str]:
    message = proposal.message
    return title_of(message), description(message, proposal.receipt, changed_files(proposal.git, head))

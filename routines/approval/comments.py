"""`/dawnpatrol approve` in a comment. It approves or rejects only what its author could have had before them."""

import logging
import re
from datetime import timedelta

from gateways.errors import DawnpatrolError, UsageError
from lanes.publish.notices import notify_once
from routines.actions.artifact import ArtifactError
from routines.approval import approvals, rejections
from routines.runner.context import RoutineContext
from state.config.catalog import Catalog
from state.markup import code, inline
from state.models.command import APPROVE
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord
from triage.sources.comment_commands import CommentCommand, CommentReader

log = logging.getLogger(__name__)

_REJECTION = re.compile(r"\S+\s+\S+\s+--reject(?:\s+--reason[\s=]+(\S.*))?")
_IN_QUOTES = re.compile(r'"([^"]*)"|\'([^\']*)\'|“([^”]*)”')


def apply_approval_comments(context: RoutineContext) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Obey and answer the new comments. Returns the ids of the runs that they decided, and any error.

    No request is made unless something awaits approval.
    """
    earlier = [run for run in context.state.runs if run.awaits_approval]
    if not (waiting := approvals.review_requests(context)) or (hosting := context.hosting()) is None:
        return (), ()
    # A comment on a request that was replaced just now still gets its answer.
    since = min(run.approval_request.requested_at for run in (*earlier, *waiting) if run.approval_request)
    errors: tuple[str, ...] = ()
    try:
        reader = CommentReader(hosting.github, since - timedelta(seconds=1))
        answered = reader.answered_keys(APPROVE)
        for command in reader.commands(since, lambda found: found.verb == APPROVE and found.key not in answered):
            notify_once(hosting, command.thread, {command.key: _obey(context, command)}, "", optional=True)
    except DawnpatrolError as error:
        errors = (f"Comments that approve may have been missed: {error}",)
    now_stored = filter(None, (context.state.find(run.run_id) for run in waiting))
    return tuple(run.run_id for run in now_stored if run.approval or run.rejection), errors


def _obey(context: RoutineContext, command: CommentCommand) -> str:
    """Approve or reject the run that a comment names, if it may be, and return the reply."""
    run, rejects = _run_meant(context.state, command), _REJECTION.fullmatch(command.line)
    if refusal := _why_not(context.catalog, run, command, rejects=bool(rejects)):
        done = "rejected" if "--reject" in command.words else "approved"
        return f"Nothing was {done} by {code(' '.join([APPROVE, *command.words]))}. {refusal}"
    assert run is not None and run.approval_request is not None
    if rejects:
        return _reject(context, run, command, rejects[1] or "")
    if run.approval is None:
        try:
            run = approvals.approve(context, run.run_id, run.approval_request.scope, command.by, command.at)
        except (ArtifactError, approvals.ChangedError) as error:
            return f"Run {code(run.run_id)} was not approved. {inline(str(error))}"
        log.info("Run %s of %s was approved by %s", run.run_id, run.routine, command.by)
    assert run.approval_request is not None and run.approval is not None
    return (
        f"Run {code(run.run_id)} of {code(run.routine)} is approved by {code(run.approval.by)}, "
        f"with the digest {code(run.approval_request.scope.digest[:12])}."
    )


def _reject(context: RoutineContext, run: RunRecord, command: CommentCommand, reason: str) -> str:
    if quoted := _IN_QUOTES.fullmatch(reason):
        reason = "".join(quoted.groups(""))
    try:
        run = rejections.reject(context, run.run_id, command.by, command.at, reason)
    except (UsageError, approvals.ChangedError) as error:
        return f"Run {code(run.run_id)} was not rejected. {inline(str(error))}"
    assert run.rejection is not None
    log.info("Run %s of %s was rejected by %s", run.run_id, run.routine, command.by)
    follows = rejections.what_follows(run)
    return f"Run {code(run.run_id)} of {code(run.routine)} is rejected by {code(run.rejection.by)}. {follows}"


def _run_meant(state: RoutineState, command: CommentCommand) -> RunRecord | None:
    """Find the run that a comment names. A routine's name means its newest request at that time, also on a reread."""
    named = [run for run in state.runs if run.approval_request and command.words[:1] in ([run.run_id], [run.routine])]
    known = [run for run in named if run.ended_at and run.ended_at <= command.at]
    return (known or named)[-1] if named else None


def _why_not(catalog: Catalog, run: RunRecord | None, command: CommentCommand, *, rejects: bool) -> str | None:
    if command.is_edited:
        return "The comment was edited, and someone else may have done that. Write a new one."
    if len(command.words) != 1 and not rejects:
        return "Give one run's id, or one routine's name, and nothing more. To reject, add `--reject --reason TEXT`."
    if run is None or run.approval_request is None:
        return "No run of that id or routine awaits approval."
    if run.job and command.words[0] != run.run_id:
        return f"{code(run.routine)} has an output for each subject, so give the run's id."
    # A rejection whose reply was lost gets it now.
    is_own_rejection = rejects and run.rejection and (run.rejection.by, run.rejection.at) == (command.by, command.at)
    if run.withdrawn and not is_own_rejection:
        return f"Run {code(run.run_id)} was withdrawn: {inline(run.withdrawn)}"
    # Times are in whole seconds. Within one, only the id of a run that was offered once shows which came first.
    offered_at = run.approval_request.requested_at
    is_unmistakable = command.words[0] == run.run_id and offered_at == run.ended_at and not run.approval_request.voided
    if command.at < offered_at or (command.at == offered_at and not is_unmistakable):
        return f"Run {code(run.run_id)} was offered, or changed, after this comment. Read it, then write a new one."
    if run.routine not in catalog.routines:
        return f"The file of {code(run.routine)} is missing or wrong. Mend it, then write a new comment."
    return None

"""Read each of a routine's `github` sources. One that fails is named, and keeps its checkpoint."""

from gateways import clock
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, OutOfTimeError
from gateways.message import Message, quoting
from routines.runner.context import RoutineContext
from routines.runner.github_sources.batch import MOST_CHARACTERS, Batch
from routines.runner.github_sources.commits import read_commits
from routines.runner.github_sources.findings import read_findings
from routines.runner.github_sources.issues import read_issues
from routines.runner.github_sources.releases import read_releases
from routines.runner.inputs import RunInput, SourceReply
from routines.runner.sources import checkpoint_name
from routines.runner.strangers import reply_for
from state.config.catalog import Catalog
from state.config.routine import Routine, RoutineSource

_SECONDS_FOR_EACH, _SECONDS_FOR_ALL = 120, 300
"""Both are outside the routine's `timeout`, and within the grace after which a run counts as abandoned."""


def read_github_sources(context: RoutineContext, routine: Routine, run_input: RunInput) -> dict[str, SourceReply]:
    sources = {name: source for name, source in routine.sources.items() if source.github}
    deadline, progress, replies = Deadline(_SECONDS_FOR_ALL), run_input.progress, {}
    handled = frozenset(progress.handled)
    for name, source in sources.items():
        checkpoint = progress.checkpoints.get(checkpoint_name(name, source), "")
        batch = Batch(source, handled, checkpoint, clock.now(), MOST_CHARACTERS // len(sources))
        try:
            _check_sharing(context.catalog, source)
            _fill(batch, context, Deadline(min(source.timeout or _SECONDS_FOR_EACH, deadline.remaining)))
        except OutOfTimeError:
            replies[name] = SourceReply(error=Message(f"Source `{name}` ran out of time. Run it again."))
        except DawnpatrolError as error:
            replies[name] = SourceReply(error=quoting(f"Source `{name}` could not be read", error.message))
        else:
            replies[name] = reply_for(run_input.editor, batch.reply())
    return replies


def _fill(batch: Batch, context: RoutineContext, deadline: Deadline) -> None:
    kind, github = batch.source.github, context.workspace.github
    if kind == "findings":
        read_findings(batch, context.store.triage_state())
    elif github is None:
        remedy = "Run it without --local, in a clone whose origin is on GitHub, or pass --repo."
        raise DawnpatrolError("GitHub is not in use here", remedy)
    elif kind == "commits":
        read_commits(batch, github.until(deadline), context.default_branch)
    elif kind == "releases":
        read_releases(batch, github.until(deadline))
    else:
        read_issues(batch, github.until(deadline), context.workspace.config.bots)


def _check_sharing(catalog: Catalog, source: RoutineSource) -> None:
    """Refuse to share a checkpoint with a source that reads something else: each would skip the other's items."""
    for routine in catalog.routines.values() if source.checkpoint else ():
        for name, other in routine.sources.items():
            if other.checkpoint == source.checkpoint and _selection(other) != _selection(source):
                cause = f"It shares `{source.checkpoint}` with `{name}` of `{routine.name}`, which reads other items"
                raise DawnpatrolError(cause, "Give both the same `github`, `labels` and `state`, or two checkpoints.")


def _selection(source: RoutineSource) -> object:
    return source.github, {label.lower() for label in source.labels}, set(source.state)

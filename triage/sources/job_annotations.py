"""Read what GitHub itself noted on a job, such as why it stopped it or never started it."""

from gateways.github import GitHub
from gateways.github_errors import GitHubError
from state.models.reading import Failure, Reading
from triage.sources.listed_job import ListedJob
from triage.sources.request_reserve import keep_reserve

_LONGEST_REASON = 300


def annotations_of(github: GitHub, job: ListedJob, level: str | None = None) -> list[str]:
    """List the messages, of one level if that is given. There are none if the token may not read them."""
    keep_reserve(github)
    try:
        notes = next(github.pages(f"/check-runs/{job.id}/annotations"))
    except GitHubError as error:
        if error.is_final:
            return []
        raise
    return [note["message"] for note in notes if note.get("message") and level in (None, note.get("annotation_level"))]


def reading_without_log(github: GitHub, job: ListedJob) -> Reading | None:
    """Read a job that failed in none of its steps as an outage: it had no runner, lost it, or was refused a start."""
    if job.conclusion != "failure" or job.failed_step or not (reasons := annotations_of(github, job, "failure")):
        return None
    reason = " ".join(reasons[0].split())[:_LONGEST_REASON]
    failure = Failure(message=reason, failure_class="infra")
    return Reading(outcome="failed", failure_class="infra", failures=(failure,), excerpt=reason)

"""Show which workflow jobs can be replayed."""

from dawnpatrol.views import output
from gateways.secrets import redact
from lanes.replay.workflow.listing import Listing
from state.markup import count, first_few, one_line

_NO_JOBS = "There is no workflow job to replay."


def show(listing: Listing, *, as_json: bool) -> None:
    for error in listing.errors:
        output.say_warning(error)
    if as_json:
        jobs = [
            {"workflow": job.workflow, "job": job.job, "replayable": job.replayable, "needs": list(job.needs)}
            for job in listing.jobs
        ]
        output.print_json({"jobs": jobs, "errors": [redact(error) for error in listing.errors]})
    elif listing.jobs:
        rows = (
            (job.workflow, job.job, "yes" if job.replayable else "no", "; ".join(job.needs)) for job in listing.jobs
        )
        output.print_table(("Workflow", "Job", "Replayable", "Needs"), rows)
    else:
        output.say(_NO_JOBS)


def in_brief(listing: Listing) -> str:
    names = [one_line(f"{job.job} ({job.workflow})", 80) for job in listing.jobs if job.replayable]
    which = f": {first_few(names)}" if names else ""
    sentences = [
        f"Lanes can replay {len(names)} of {count(len(listing.jobs), 'job')}{which}." if listing.jobs else _NO_JOBS
    ]
    if listing.errors:
        sentences.append(f"{count(len(listing.errors), 'workflow file')} could not be read.")
    if listing.errors or len(names) < len(listing.jobs):
        sentences.append("`dawnpatrol replay --list` has the reasons.")
    return " ".join(sentences)

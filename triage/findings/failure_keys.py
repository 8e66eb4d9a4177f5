"""Make the hashes that a draft's marker holds, by which its failure is known again if the ledger is lost."""

from collections.abc import Sequence

from state.models.finding import FailureKeys, JobResult, Problem
from triage.findings.fingerprint import key_of_job, key_of_label, key_of_step

_MOST_JOBS = 30


def failure_keys(problem: Problem) -> FailureKeys:
    return keys_of_jobs(problem.red or problem.job_results, problem.signature, is_logless=problem.unread)


def keys_of_jobs(red: Sequence[JobResult], signature: str, *, is_logless: bool = False) -> FailureKeys:
    return FailureKeys(
        jobs=tuple(dict.fromkeys(key_of_job(job.suite, job.job) for job in red))[:_MOST_JOBS],
        labels=tuple(dict.fromkeys(key_of_label(job.label) for job in red))[:_MOST_JOBS],
        step=next((key_of_step(job.failed_steps[0]) for job in red if job.failed_steps), ""),
        signature=signature,
        is_logless=is_logless,
    )

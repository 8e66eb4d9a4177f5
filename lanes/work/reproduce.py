"""Choose the check that stands for a finding, and see whether it fails here."""

import logging
import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from gateways.git import Git
from lanes.core.context import RepoContext
from lanes.core.step_results import LaneReproduction
from lanes.work.check_command import checks_entry, suite_command
from state.config.project import Config
from state.markup import one_line
from state.models.finding import Finding
from state.models.receipt import VerifyTarget
from triage.evidence import LOCAL_SUITE, WORKFLOW_SUITE
from triage.findings.fingerprint import without_parameters

if TYPE_CHECKING:
    from lanes.verifier import Verifier

log = logging.getLogger(__name__)

_MOST_FILES = 40


def target_of(context: RepoContext, finding: Finding) -> VerifyTarget:
    problem, root = finding.problem, context.repository.root
    command = checks_entry(problem, context.config) or suite_command(problem, context.config, root)
    tests = tuple(dict.fromkeys(map(without_parameters, problem.tests if problem else ())))
    target = VerifyTarget(command=command, tests=tests, needs_new_test=problem is None)
    if problem is None:
        return target
    ran_here = any(job_result.suite == LOCAL_SUITE and job_result.commit for job_result in problem.red)
    return target.but(ci_failures=problem.failures, is_ci_command=ran_here)


def may_replay(finding: Finding, config: Config) -> bool:
    jobs = finding.problem.job_results if finding.problem and config.replay else ()
    return any(job.suite.startswith(WORKFLOW_SUITE) for job in jobs)


def reproduce_without_a_run(finding: Finding, target: VerifyTarget) -> LaneReproduction | None:
    """Answer for a finding that has no failure, or no command to show it. Return None for any other."""
    if finding.problem is None:
        return LaneReproduction(command=target.command)
    if target.command is None:
        return LaneReproduction(detail="It was not run here: set `test` or `checks` in the config.")
    return None


def reproduce(config: Config, finding: Finding, target: VerifyTarget, verifier: "Verifier") -> LaneReproduction:
    """Run the target on the base. The answer is `fails` only for the failure in `target.ci_failures`."""
    if answer := reproduce_without_a_run(finding, target):
        return answer
    log.info("Finding %s: reproducing", finding.id)
    run = verifier.reproduce()
    if run.result == "passes" and not (
        target.tests or target.is_ci_command or target.command in config.checks.values()
    ):
        detail = "The test command does not show this failure here; `checks` in the config can name one that does."
        return LaneReproduction("passes", detail, run.command)
    output = run.run.output if run.run else ""
    return LaneReproduction(run.result, one_line(run.detail, 500), run.command, run.excerpt, output, run.hash_seed)


def involved_files(git: Git, base: str, finding: Finding, patches: Iterable[bytes]) -> dict[str, str]:
    """Return the blob ids of the files that the failure names or is named after, or that an attempt touched."""
    failures = finding.problem.failures if finding.problem else ()
    text = "\n".join([finding.title, *(f"{failure.test} {failure.detail}" for failure in failures)])
    headers = (line for patch in patches for line in re.findall(rb"(?m)^--- a/.*", patch))
    text += b"\n".join(headers).decode(errors="replace")
    words = {word for token in re.findall(r"\w+", text) for word in (token, *token.split("_"))}
    blobs = git.blobs(base)
    named = [path for path in blobs if PurePosixPath(path).name in text and path in text]
    alike = [path for path in blobs if len(stem := PurePosixPath(path).stem) > 2 and stem in words]
    return {path: blobs[path] for path in [*named, *alike][:_MOST_FILES]}

"""Choose the check that stands for a finding, and see whether it fails here."""

import logging
import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from gateways.git import Git
from lanes.core.context import RepoContext
from lanes.core.step_results import LaneReproduction
from lanes.work.check_command import check_command
from state.config.project import Config
from state.markup import one_line
from state.models.finding import Finding
from state.models.receipt import VerifyTarget
from state.models.work import LaneResult
from triage.evidence import LOCAL_SUITE
from triage.findings.fingerprint import without_parameters, without_volatile_parts

if TYPE_CHECKING:
    from lanes.verifier import Verifier

log = logging.getLogger(__name__)

_MOST_FILES = 40


def target_of(context: RepoContext, finding: Finding) -> VerifyTarget:
    problem, root = finding.problem, context.repository.root
    command = check_command(problem, context.config, root) or check_command(None, context.config, root)
    tests = tuple(dict.fromkeys(map(without_parameters, problem.tests if problem else ())))
    return VerifyTarget(command=command, tests=tests, needs_new_test=problem is None)


def reproduce_without_a_run(finding: Finding, target: VerifyTarget) -> LaneReproduction | None:
    """Answer for a finding that has no failure, or no command to show it. Return None for any other."""
    if finding.problem is None:
        return LaneReproduction(command=target.command)
    if target.command is None:
        return LaneReproduction(detail="It was not run here: set `test` or `checks` in the config.")
    return None


def reproduce(config: Config, finding: Finding, target: VerifyTarget, verifier: "Verifier") -> LaneReproduction:
    problem = finding.problem
    if answer := reproduce_without_a_run(finding, target):
        return answer
    assert problem is not None
    log.info("Finding %s: reproducing", finding.id)
    run = verifier.reproduce()
    # With no test to go by, the project's test command may be red, or green, for reasons of its own.
    is_its_command = target.command in config.checks.values() or any(
        job_result.suite == LOCAL_SUITE and job_result.commit for job_result in problem.red
    )
    if not target.tests and not is_its_command and run.result != "cannot-run":
        output = " ".join(map(without_volatile_parts, run.excerpt.splitlines()))
        if run.result != "fails" or without_volatile_parts(problem.failures[0].message)[:60] not in output:
            detail = "The test command does not show this failure here; `checks` in the config can name one that does."
            return LaneReproduction("passes", detail, None if run.result == "fails" else run.command)
    return LaneReproduction(run.result, one_line(run.detail, 500), run.command, run.excerpt)


def target_for_patches(target: VerifyTarget, result: LaneResult | LaneReproduction) -> VerifyTarget:
    """Drop a command that is red for reasons of its own, since it cannot judge a patch."""
    is_unrelated = result.reproduced == "passes" and result.command is None and not target.tests
    return target.but(command=None) if is_unrelated else target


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

"""Choose the check that stands for a finding, and see whether it fails here."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from lanes.core.context import RepoContext
from lanes.work.check_command import check_command
from state.markup import one_line
from state.models.finding import Finding
from state.models.receipt import VerifyTarget
from state.models.work import LaneResult
from triage.evidence import LOCAL_SUITE
from triage.findings.fingerprint import steady, without_parameters

if TYPE_CHECKING:
    from lanes.verifier import Verifier

_MOST_FILES = 40


def target_of(site: RepoContext, finding: Finding) -> VerifyTarget:
    problem, root = finding.problem, site.repository.root
    command = check_command(problem, site.config, root) or check_command(None, site.config, root)
    tests = tuple(dict.fromkeys(map(without_parameters, problem.tests if problem else ())))
    return VerifyTarget(command=command, tests=tests, needs_new_test=problem is None)


def result_without_a_run(finding: Finding, target: VerifyTarget, base: str) -> LaneResult | None:
    """None where there is a failure, and a command to show it."""
    if finding.problem is None:
        return LaneResult(base=base, command=target.command)
    if target.command is None:
        return LaneResult(base=base, reproduction="It was not run here: set `test` or `checks` in the config.")
    return None


def reproduce(
    site: RepoContext, finding: Finding, target: VerifyTarget, verifier: "Verifier", base: str
) -> tuple[LaneResult, str]:
    """The start of the lane's result, and the failure as it shows here."""
    problem = finding.problem
    if unrun := result_without_a_run(finding, target, base):
        return unrun, ""
    assert problem is not None
    seen = verifier.reproduce()
    result = LaneResult(
        base=base, reproduced=seen.result, reproduction=one_line(seen.detail, 500), command=seen.command
    )
    # With no test to go by, the project's test command may be red, or green, for reasons of its own.
    is_its_command = target.command in site.config.checks.values() or any(
        sighting.suite == LOCAL_SUITE and sighting.commit for sighting in problem.red
    )
    if not target.tests and not is_its_command and seen.result != "cannot-run":
        if seen.result == "fails" and steady(problem.failures[0].message)[:60] in " ".join(
            map(steady, seen.excerpt.splitlines())
        ):
            return result, seen.excerpt
        detail = "The test command does not show this failure here; `checks` in the config can name one that does."
        command = None if seen.result == "fails" else seen.command
        return result.but(reproduced="passes", reproduction=detail, command=command), ""
    return result, seen.excerpt


def target_for_patches(target: VerifyTarget, result: LaneResult) -> VerifyTarget:
    """A command that is red for reasons of its own cannot judge a patch for something else."""
    is_unrelated = result.reproduced == "passes" and result.command is None and not target.tests
    return target.but(command=None) if is_unrelated else target


def involved_files(site: RepoContext, finding: Finding, result: LaneResult, patches: Iterable[bytes]) -> dict[str, str]:
    """Those that the failure names or is named after, and those that an attempt touched."""
    failures = finding.problem.failures if finding.problem else ()
    text = "\n".join([finding.title, *(f"{failure.test} {failure.detail}" for failure in failures)])
    text += "\n".join(
        line.decode(errors="replace") for patch in patches for line in re.findall(rb"(?m)^--- a/.*", patch)
    )
    words = {word for token in re.findall(r"\w+", text) for word in (token, *token.split("_"))}
    blobs = site.repository.git.blobs(result.base)
    named = [path for path in blobs if PurePosixPath(path).name in text and path in text]
    alike = [path for path in blobs if len(stem := PurePosixPath(path).stem) > 2 and stem in words]
    return {path: blobs[path] for path in [*named, *alike][:_MOST_FILES]}

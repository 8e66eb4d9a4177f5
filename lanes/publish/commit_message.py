"""Write a lane's commit message, whose subject is also its draft's title.

All that it quotes may come from a job that ran the repository's code, so it is made inert here.
"""

import re
import textwrap
from collections.abc import Sequence
from posixpath import basename

from lanes.publish.commit_style import ChangeKind, CommitStyle
from lanes.publish.failing_names import failing_names
from state.cause_text import why_it_broke
from state.markup import commit_text, count, first_few, one_line
from state.models.finding import Finding
from state.models.work import LaneResult, PatchOrigin
from triage.findings.fingerprint import without_parameters

_WIDTH = 72
_MOST_SUBJECT_CHARACTERS = 150
_MOST_CAUSE_CHARACTERS = 800
_LONGEST_NAMED_COMMAND = 40
_FORMATTER = re.compile(r"(?i)format|fmt|black|isort|prettier|spotless")
_KINDS: dict[str, ChangeKind] = {"lint": "style", "dependency": "dependencies"}


def hand_over_subject(finding: Finding) -> str:
    """Say that there is no fix. It is in no repository's style, since it is not to be merged."""
    return commit_text(f"No fix yet: {finding.title}", _MOST_SUBJECT_CHARACTERS)


def hand_over_message(finding: Finding) -> str:
    return f"{hand_over_subject(finding)}\n\nThis commit is empty. Drop it or squash it."


def patch_message(finding: Finding, style: CommitStyle, paths: Sequence[str]) -> str:
    result = finding.work.result
    assert result is not None
    sentences = [_what_failed(finding)]
    if cause := why_it_broke(finding):
        sentences.append(cause)
    if result.origin and result.origin.kind in ("command", "fix-mode"):
        sentences.append(f"The change was made by running {result.origin.name}.")
    paragraphs = [_wrapped(commit_text(" ".join(sentences), 1000))]
    if result.origin and result.origin.kind == "pin":
        paragraphs.append(_wrapped(stop_gap_notice(result.origin)))
    if result.origin and result.origin.kind == "revert" and result.culprit:
        paragraphs.append(f"This reverts commit {result.culprit.commit}.")
    if result.summary and (account := commit_text(result.summary.cause, _MOST_CAUSE_CHARACTERS)):
        paragraphs.append(f"In the words of the agent that wrote this patch:\n{_wrapped(account, '> ')}")
    return "\n\n".join([patch_subject(finding, style, paths), *paragraphs])


def patch_subject(finding: Finding, style: CommitStyle, paths: Sequence[str]) -> str:
    """Say what the patch does: in its agent's words, or else from what made it and what failed."""
    from lanes.verifier.inspection.file_roles import belongs_to_tests, is_lock_file  # slow to import

    result = finding.work.result or LaneResult(base="")
    origin, tool = result.origin and result.origin.kind, one_line(result.origin.name) if result.origin else ""
    paths = [path for path in paths if not belongs_to_tests(path)] or paths
    files = " and ".join(map(basename, paths)) if 0 < len(paths) <= 2 else count(len(paths), "file")
    kind = _KINDS.get(finding.problem.failure_class if finding.problem else "", "fix")
    if origin == "revert":
        return commit_text(style.revert(tool), _MOST_SUBJECT_CHARACTERS)
    if origin == "pin":
        text, kind = f"Pin {one_line(tool, 100)} as a stop-gap", "dependencies"
    elif result.summary and commit_text(result.summary.subject, _MOST_SUBJECT_CHARACTERS):
        text = result.summary.subject
    elif paths and all(is_lock_file(path) or basename(path) == "go.mod" for path in paths):
        text, kind = f"Update {files}", "dependencies"
    elif origin == "fix-mode":
        is_formatting = all(map(_FORMATTER.search, tool.split(" and ")))
        text, kind = f"{'Format' if is_formatting else 'Fix lint errors in'} {files} with {tool}", "style"
    elif origin == "command" and len(tool) <= _LONGEST_NAMED_COMMAND:
        text = f"Update {files} with {tool}"
    else:
        text = _from_the_failure(finding, files)
    return commit_text(style.subject(text, kind, paths), _MOST_SUBJECT_CHARACTERS)


def stop_gap_notice(pin: PatchOrigin) -> str:
    lock = f" It leaves {pin.stale_lock} out of date, so update that before merging." if pin.stale_lock else ""
    return f"This pin is a stop-gap. Remove it once the code works with the new release, or a later one is fixed.{lock}"


def _from_the_failure(finding: Finding, files: str) -> str:
    if finding.problem is None:
        return f'Fix "{one_line(finding.title, 80)}"'
    tests = list(dict.fromkeys(map(without_parameters, finding.problem.tests)))
    if not tests:
        jobs = finding.problem.red or finding.problem.job_results
        return f"Fix {files} so that {one_line(jobs[0].label, 50) if jobs else 'the check'} passes"
    name = one_line(re.split(r"::| [›>] ", tests[0])[-1], 60)
    if len(tests) == 1:
        return f"Fix {files} so that {name} passes"
    return f"Fix {files} so that {name} and {count(len(tests) - 1, 'more test')} pass"


def _what_failed(finding: Finding) -> str:
    problem = finding.problem
    if problem is None:
        return f'This is for the report "{one_line(finding.title)}".'
    jobs = [job.label for job in problem.red or problem.job_results]
    what = first_few(failing_names(problem) or jobs, 2) or "the check"
    error = f' with "{one_line(problem.failures[0].message)}"' if problem.failures else ""
    return f"Before this change, {what} failed{error}."


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=indent, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )

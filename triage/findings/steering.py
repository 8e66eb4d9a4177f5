"""Apply maintainers' commands to the findings, each once."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from state.config.durations import parse_duration
from state.config.project import KindLabels
from state.models.command import VERBS, Command
from state.models.finding import Finding
from state.models.issue import Issue
from state.models.ledger import Ledger
from triage.findings import regrouping
from triage.findings.finding_set import FindingSet
from triage.findings.issue_findings import classify, track_issues

_DEFAULT_SNOOZE = "7d"
_MOST_COMMANDS_KEPT = 200
_FILLERS = ("and", "with", "for", "from", "finding")
_NAME = re.compile(r"#?(\d+|f[0-9a-f]{8})")


class _RefusedError(Exception):
    pass


@dataclass(frozen=True)
class Steering:
    findings: FindingSet
    issues: Mapping[int, Issue]
    issues_before: Mapping[int, Issue]
    """As the last run stored them."""
    writers: Mapping[str, bool]

    def apply(self, commands: tuple[Command, ...]) -> tuple[Command, ...]:
        """Apply the commands that have no reply yet. Return the latest ones, and the last pause or resume."""
        done = [command if command.reply else self._answered(command) for command in commands]
        switch = [command for command in done[:-_MOST_COMMANDS_KEPT] if command.verb in ("pause", "resume")][-1:]
        return (*switch, *done[-_MOST_COMMANDS_KEPT:])

    def _answered(self, command: Command) -> Command:
        if command.verb in ("pause", "resume"):
            return answer_pause_or_resume(command)
        try:
            return command.but(reply=self._carry_out(command))
        except _RefusedError as refusal:
            return command.but(reply=f"Nothing was done. {refusal}", refused=True)

    def _carry_out(self, command: Command) -> str:
        if command.verb not in VERBS:
            raise _RefusedError(f"The commands are {', '.join(VERBS)}.")
        names, span = _arguments(command)
        if command.verb == "snooze" and command.thread and not span and any(word.isdigit() for word in command.words):
            raise _RefusedError("Say for how long, with a unit, such as 7d.")
        if command.verb == "split":
            return self._split(names[0] if names else str(command.thread))
        if len(names) < (2 if command.verb == "join" else 1):
            names.insert(0, str(command.thread))
        named = [self._finding(name) for name in names]
        if command.verb == "join":
            return self._join(named)
        if command.is_replay and command.verb in ("go", "retry"):
            return " ".join(f"Finding {self._woken(finding).id} is awake." for finding in named)
        act = {"go": self._go, "retry": self._retry, "snooze": self._snooze, "ignore": self._ignore}[command.verb]
        return " ".join(f"Finding {finding.id} {act(finding, command)}." for finding in named)

    def _finding(self, name: str) -> Finding:
        live = [finding for finding in self.findings if finding.is_live]
        by_thread = (f for f in live if name in map(str, [*f.issues, f.lane and f.lane.pr]) and name.isdigit())
        finding = next((f for f in live if name in f.names), None) or next(by_thread, None)
        if finding is None:
            named = f"{name} is not an open finding. " if name != "None" else ""
            raise _RefusedError(f"{named}Name one by its id, as the inbox shows it.")
        return finding

    def _go(self, finding: Finding, command: Command) -> str:
        if finding.state in ("vetoed", "stalled", "claimed"):
            return f"is {finding.state}" + ("" if finding.state == "claimed" else "; say retry to work on it again")
        covered = {
            n: self.issues[n].text_digest for n in finding.issues if self._is_text_as_read(self.issues[n], command)
        }
        finding = self._woken(finding)
        self.findings.put(finding.but(work=finding.work.but(go=covered)))
        if changed := [number for number in finding.issues if number not in covered]:
            return f"has issue {changed[0]}, which may have changed since you read it; read it, and say go again"
        return "has a lane already" if finding.lane else "gets a lane as soon as there is room"

    def _is_text_as_read(self, issue: Issue, command: Command) -> bool:
        """Say whether the text that we have is the text that the maintainer saw. The API does not date an edit."""
        if command.thread is None or issue.author == command.by or self.writers.get(issue.author or ""):
            return True
        if before := self.issues_before.get(issue.number):
            return before.text_digest == issue.text_digest
        return issue.updated_at is not None and issue.updated_at <= command.at + timedelta(seconds=1)

    def _retry(self, finding: Finding, command: Command) -> str:
        finding = self._woken(finding)
        lane = finding.lane
        if lane and lane.taken_over and lane.pr_state != "merged":
            return "has a person's commit on its branch, so it is left alone"
        if lane is None and not finding.problem and not finding.work.go:
            return "has had no lane yet; say go to give it one"
        go = finding.work.go or {}
        finding = finding if lane else self.findings.apply_event(finding, "reopened")
        if lane and lane.pr_state == "merged":
            ended = self.findings.end(finding, "gone", "its pull request was merged")
            finding = self.findings.bring_back(ended).but(problem=finding.problem)
        elif lane and lane.pr_state == "closed":
            reopened = self.findings.apply_event(finding.with_lane(finished=False), "reopened")
            finding = self.findings.apply_event(reopened, "retried")
        self.findings.put(finding.but(work=finding.work.but(requested=finding.lane is not None, go=go)))
        return "is tried again"

    def _snooze(self, finding: Finding, command: Command) -> str:
        span = _arguments(command)[1] or _DEFAULT_SNOOZE
        try:
            until = command.at + timedelta(seconds=parse_duration(span))
        except ValueError as error:
            raise _RefusedError(f"{error}.") from error
        snoozed = self.findings.apply_event(finding, "snoozed", f"snoozed by {command.by} until {until:%Y-%m-%d}")
        if snoozed.state != "snoozed":
            return f"is {snoozed.state} already"
        self.findings.put(snoozed.but(snoozed_until=until))
        return f"is snoozed until {until:%Y-%m-%d %H:%M} UTC"

    def _ignore(self, finding: Finding, command: Command) -> str:
        note = f"ignored by {command.by} on {command.at:%Y-%m-%d}"
        self.findings.apply_event(finding.but(ignored=note), "ignored", note)
        return "is ignored, also if it returns, until someone says go or retry"

    def _woken(self, finding: Finding) -> Finding:
        return self.findings.apply_event(finding.but(ignored=""), "woken")

    def _join(self, named: list[Finding]) -> str:
        distinct = list({finding.id: finding for finding in named}.values())
        if len(distinct) < 2:
            raise _RefusedError("They are one finding already.")
        return f"They are now finding {regrouping.join(self.findings, distinct).id}."

    def _split(self, name: str) -> str:
        finding = self._finding(name)
        if not regrouping.split(self.findings, finding, name):
            raise _RefusedError(f"Name an issue or failure that is joined with another in finding {finding.id}.")
        return f"{name} is split. The next run lists the parts apart, and only `join` joins them again."


def _arguments(command: Command) -> tuple[list[str], str | None]:
    """Parse the ids and the duration. They end at the first ordinary word, and the rest is a remark."""
    names, span = [], None
    for word in (word.lower() for word in command.words if word.lower() not in _FILLERS):
        if match := _NAME.fullmatch(word):
            names.append(match[1])
        elif command.verb == "snooze" and word[:1].isdigit():
            span = word
        elif any(map(str.isdigit, word)) or command.thread is None:
            raise _RefusedError(f"{word} is not a finding's id.")
        else:
            break
    return names, span


def answer_pause_or_resume(command: Command) -> Command:
    paused = "Paused: triage reads no CI and opens nothing until someone says resume. Routines still run."
    replies = {"pause": paused, "resume": "Resumed."}
    return command.but(reply=replies.get(command.verb, "")) if not command.reply else command


def steer(ledger: Ledger, issues: Mapping[int, Issue], labels: KindLabels, command: Command) -> Ledger:
    """Apply one command from the terminal to the stored findings."""
    findings = FindingSet(ledger, command.at)
    # Comments that wait are left to a run, which has read the issues that they are about.
    answered = Steering(findings, issues, issues, ledger.tracker.writers).apply((command,))
    track_issues(findings, issues)
    classify(findings, issues, labels, everything=False)
    return ledger.but(
        findings=tuple(findings),
        lanes_to_clean=tuple(findings.lanes_to_clean),
        apart=findings.apart,
        commands=(*ledger.commands, *answered),
        config_digest="" if findings.must_reread_ci else ledger.config_digest,
    )

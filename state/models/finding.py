"""A finding: one problem, through all its episodes."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field

from state.models.base import Model, Moment
from state.models.cause import Change
from state.models.ci_history import Streak
from state.models.issue import Kind
from state.models.message_field import MessageText
from state.models.reading import Failure, FailureClass, Tally
from state.models.receipt import Verdict
from state.models.work import Work

State = Literal[
    "inbox", "working", "awaiting-review", "claimed", "stalled", "vetoed", "snoozed", "ignored", "passed", "gone"
]
OPEN: tuple[State, ...] = ("inbox", "working", "awaiting-review", "claimed")
BLOCKED: tuple[State, ...] = ("stalled", "vetoed", "snoozed", "ignored")
ENDED: tuple[State, ...] = ("passed", "gone")
DraftCi = Literal["awaits-approval", "settled"]


class JobResult(Model):
    """One job's latest result for one problem."""

    suite: str
    job: str
    label: str
    run: str
    commit: str | None = None
    url: str | None = None
    tests: tuple[str, ...] = ()
    tally: Tally | None = None
    spelled_as_in_reports: bool = False
    """If so, a report that lacks these tests shows that they were removed."""
    outcome: Literal["red", "passed", "gone"] = "red"
    note: str = ""
    """How it ended, or why a later run did not end it."""
    is_absent: bool = False
    """It is `gone` only because its test, step, job or workflow is no longer seen."""
    green_elsewhere: bool = False
    """It ran green, but not on a commit of the default branch."""
    steps: tuple[str, ...] = ()
    """The job's steps in order, by which one that is renamed is found again."""
    failed_steps: tuple[str, ...] = ()
    no_tests_since: Moment | None = None
    """Since when the job has been green without showing a test."""
    is_quality_gate: bool = False
    timed_out: bool = False
    is_mass: bool = False
    """So many tests failed, in different ways, that `tests` is only a sample."""
    event: str = ""
    """What started the run, on Actions."""
    is_only_in_event: bool = False
    """It keeps failing in that event's runs while those of another are green."""

    def absent(self, note: str) -> "JobResult":
        return self.but(outcome="gone", is_absent=True, note=note)


class Problem(Model):
    """What CI showed in this episode."""

    title: str
    failure_class: FailureClass
    signature: str
    """Changes when the same check starts to fail in another way."""
    output_key: str = ""
    """Tells apart failures whose message says only that something failed."""
    failures: tuple[Failure, ...] = ()
    """A sample."""
    excerpt: str = ""
    excerpt_is_compared: bool = False
    """It leaves out lines that the last green log has too, so it is kept while the check fails in the same way."""
    unread: bool = False
    """The job was red, and its log could not be had."""
    job_results: tuple[JobResult, ...] = Field(default=(), alias="sightings")
    since: Moment
    first_red: str | None = None
    last_green: str | None = None
    last_green_at: Moment | None = None
    times_seen: int = 1
    changes: tuple[Change, ...] = ()
    """What differs between the logs of its job's last green run and its red one. Kept, since logs expire."""
    changes_unknown: str = ""
    """Why the two logs could not be compared, or why `changes` is not all."""

    @property
    def red(self) -> tuple[JobResult, ...]:
        return tuple(job_result for job_result in self.job_results if job_result.outcome == "red")

    @property
    def is_quality_gate(self) -> bool:
        jobs = self.red or self.job_results
        return bool(jobs) and all(job.is_quality_gate for job in jobs)

    @property
    def is_outage(self) -> bool:
        """Say whether the runner or a service is to blame. A time-out has that class too, but may be a hang."""
        return self.failure_class == "infra" and not any(job.timed_out for job in self.red or self.job_results)

    @property
    def only_event(self) -> str:
        """Name the event in whose runs alone it fails, if that is known."""
        events = {job.event if job.is_only_in_event else "" for job in self.red}
        return events.pop() if len(events) == 1 else ""

    @property
    def is_unseen(self) -> bool:
        """Say whether each of its red jobs has had a later run that neither showed the failure nor ended it."""
        return bool(self.red) and all(job.note for job in self.red)

    @property
    def is_mass(self) -> bool:
        return any(job.is_mass for job in self.red)

    @property
    def tests(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(test for job_result in self.red or self.job_results for test in job_result.tests))


class CiOutcome(Model):
    """One run's result for a finding. `flaked` is a failure that a retry within the run got past."""

    suite: str
    run: str
    at: Moment
    result: Literal["failed", "flaked", "passed"]


class TrackRecord(Model):
    """What CI's history says of a failure."""

    streak: Streak | None = None
    """Its longest in any job that is still red."""
    is_unusual: bool = False
    """It is red in a job whose failures seldom heal unaided."""
    fails_with: str = ""
    """The finding that stands for it: another of its class that keeps failing too."""
    spoiled: int = 0
    runs: int = 0


class IssueLink(Model):
    number: int
    why: str = ""
    names_test: bool = False
    text_digest: str = ""
    updated_at: Moment | None = None
    by_person: bool = False
    still_matches: bool = Field(default=True, alias="stands")
    """False once the issue is edited, until the join is seen to hold for the new text."""


class Lane(Model):
    branch: str
    head: str | None = None
    """The commit that we made. Any other head is a person's."""
    has_patch: bool = False
    verdict: Verdict | None = None
    pushed: bool = False
    finished: bool = False
    """Every step was carried out. Until then, any run resumes the lane."""
    has_labels_and_reviewers: bool = Field(default=False, alias="decorated")
    """Its draft has its labels and reviewers, which a person may then remove."""
    held_back: bool = False
    """It was not pushed, because nothing had confirmed its failure."""
    needs_description: bool = False
    """Another finding was joined to its own, or split from it, since its draft was written."""
    taken_over: bool = False
    pr: int | None = None
    pr_state: Literal["open", "closed", "merged"] | None = None
    pr_opened_at: Moment | None = None
    pr_closed_at: Moment | None = None
    closed_by_us: bool = False
    pr_updated_at: Moment | None = None
    ci: DraftCi | None = None
    merged_as: str | None = None
    pr_refused: str = ""
    """Why GitHub would not open the draft, and what to do about it."""

    @property
    def is_open(self) -> bool:
        return self.pr_state in (None, "open")


class FailureKeys(Model):
    """Hashes by which a failure is known again, also once its test or its workflow's file is renamed."""

    jobs: tuple[str, ...] = ()
    """Of the jobs where it failed, by their workflow's id."""
    labels: tuple[str, ...] = ()
    """Of the same jobs, by their workflow's name."""
    step: str = ""
    signature: str = ""
    is_logless: bool = False


class Recalled(Model):
    """What a draft told of its failure after the ledger was lost, until CI shows whether that has passed since."""

    failure: FailureKeys
    opened_at: Moment
    red_until: Moment
    """When the draft was closed, or else opened."""
    found_at: Moment
    is_looked_up: bool = False


class Unresolved(Model):
    """How an episode stood when it left the list without a pass. It goes on from there if the failure returns."""

    lane: Lane
    state: State
    note: MessageText = ""
    snoozed_until: Moment | None = None


class JoinedFinding(Model):
    """A finding that a lane showed to have another's cause. `split`, or the episode's end, sets it apart again."""

    id: str
    aliases: tuple[str, ...] = ()
    episode: int = 1
    """Its last episode that had a draft."""
    earlier_pr: int | None = None
    why: str

    @property
    def names(self) -> set[str]:
        return {self.id, *self.aliases}


class Finding(Model):
    id: str
    aliases: tuple[str, ...] = ()
    """Issue numbers and fingerprints that also mean this finding."""
    episode: int = 1
    """0 for a failure that came and went before any run could list it."""
    state: State = "inbox"
    note: MessageText = ""
    """Why it is in this state."""
    changed_at: Moment
    kind: Kind = "bug"
    title: str = ""
    why: str = ""
    problem: Problem | None = None
    ci_outcomes: tuple[CiOutcome, ...] = Field(default=(), alias="trials")
    """Its recent CI results, across episodes."""
    flaky: str = ""
    """The evidence that it is flaky."""
    was_flaky: bool = False
    """It was flaky earlier in this episode, and then failed three runs in a row."""
    track_record: TrackRecord | None = None
    links: tuple[IssueLink, ...] = ()
    """Its issues that are open."""
    possibly_same: tuple[int, ...] = Field(default=(), alias="possibly")
    """Issues that may be about the same thing."""
    lane: Lane | None = None
    work: Work = Work()
    earlier_pr: int | None = None
    recalled: Recalled | None = None
    unresolved: Unresolved | None = None
    snoozed_until: Moment | None = None
    ignored: str = ""
    """Who ignored it, and when. This outlasts episodes."""
    is_bundle: bool = False
    """Several failures were joined into it, by a maintainer or by a lane."""
    joined: tuple[JoinedFinding, ...] = ()

    @property
    def is_live(self) -> bool:
        return self.state not in ENDED

    @property
    def names(self) -> set[str]:
        return {self.id, *self.aliases}

    @property
    def issues(self) -> list[int]:
        return [link.number for link in self.links]

    @property
    def streak(self) -> Streak | None:
        return self.track_record.streak if self.track_record else None

    @property
    def lane_name(self) -> str:
        return self.id if self.episode == 1 else f"{self.id}-{self.episode}"

    def known_as(self, *names: str) -> "Finding":
        aliases = tuple(name for name in dict.fromkeys((*self.aliases, *names)) if name != self.id)
        return self if aliases == self.aliases else self.but(aliases=aliases)

    def without(self, members: Sequence[JoinedFinding]) -> "Finding":
        """Give up the names and issues of findings that a lane joined to it."""
        names = {name for member in members for name in member.names}
        joined = tuple(member for member in self.joined if member not in members)
        return self.but(
            aliases=tuple(name for name in self.aliases if name not in names),
            links=tuple(link for link in self.links if str(link.number) not in names),
            joined=joined,
            is_bundle=self.is_bundle and bool(joined),
        )

    def with_lane(self, **changes: Any) -> "Finding":
        assert self.lane is not None
        return self.but(lane=self.lane.but(**changes))

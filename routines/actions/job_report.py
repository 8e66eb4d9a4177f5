"""What a job of the routines' workflow did. Each step returns its own, and the job adds them up."""

from dataclasses import dataclass, field

from routines.runner.inputs import RunInput


@dataclass(frozen=True)
class JobReport:
    started: tuple[RunInput, ...] = ()
    ended: tuple[str, ...] = ()
    approved: tuple[str, ...] = ()
    sent: tuple[str, ...] = ()
    """The runs whose deliveries were tried."""
    outputs: dict[str, bytes] = field(default_factory=dict)
    patches: dict[str, bytes] = field(default_factory=dict)
    waiting: dict[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    has_more: bool = False
    """Whether the next delivering job is needed."""

    def __add__(self, later: "JobReport") -> "JobReport":
        return JobReport(
            started=self.started + later.started,
            ended=self.ended + later.ended,
            approved=self.approved + later.approved,
            sent=self.sent + later.sent,
            outputs=self.outputs | later.outputs,
            patches=self.patches | later.patches,
            waiting=self.waiting | later.waiting,
            warnings=self.warnings + later.warnings,
            errors=tuple(dict.fromkeys(self.errors + later.errors)),
            has_more=self.has_more or later.has_more,
        )

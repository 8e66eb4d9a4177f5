"""Share out the caps on agent spending, before any is spent."""

from datetime import datetime, timedelta

from state.config.project import Config
from state.models.finding import Finding
from state.models.work import LaneGrant, Spend
from triage.plan.daily_budget import used_today

_REMEMBER_FOR = timedelta(days=45)
_SMALLEST_USEFUL_DOLLARS = 0.001


class Budget:
    def __init__(
        self, spending: tuple[Spend, ...], config: Config, now: datetime, run_id: str, dollars: float, until: datetime
    ) -> None:
        """`dollars` is what is left of --max-cost, and `until` is when this run is over for certain."""
        self.spending = [spend for spend in spending if now - spend.at < _REMEMBER_FOR]
        self._config, self._now, self._run_id, self._until = config, now, run_id, until
        # Another run, at work or dead, may have spent all that it was allowed.
        used = used_today(((s.at, s.attempts, s.dollars if s.settled else s.at_most) for s in spending), now, "utc-day")
        self._attempts = config.max_attempts_per_day - used.attempts
        day_dollars = used.dollars_left(config.max_cost_per_day)
        self.total_dollars = self._dollars = min(dollars, day_dollars)
        self._dollar_cap = "--max-cost" if dollars <= day_dollars else "max_cost_per_day"

    def offer(self, finding: Finding) -> LaneGrant:
        """Return what the finding's lane may spend, or which cap refuses it."""
        config = self._config
        if config.agent is None:
            return LaneGrant()
        own = [spend for spend in self.spending if spend.finding == finding.id]
        if any(not spend.settled and spend.until > self._now for spend in own):
            return LaneGrant(refusal="another run has reserved this finding")
        this_round = [spend for spend in own if spend.round == _round_of(finding)]
        attempts = config.max_attempts_per_lane - sum(spend.attempts if spend.settled else 1 for spend in this_round)
        dollars = config.max_cost_per_lane - sum(spend.dollars for spend in this_round)
        if attempts < 1 or dollars < _SMALLEST_USEFUL_DOLLARS:
            cap = "max_attempts_per_lane" if attempts < 1 else "max_cost_per_lane"
            return LaneGrant(refusal=f"{cap} is used up", is_final=True)
        if self._attempts < 1 or self._dollars < _SMALLEST_USEFUL_DOLLARS:
            return LaneGrant(refusal=f"{'max_attempts_per_day' if self._attempts < 1 else self._dollar_cap} is used up")
        # Only Claude Code always reports its cost. Holding dollars for the others would starve lanes for nothing.
        return LaneGrant(
            attempts=min(attempts, self._attempts),
            dollars=min(dollars, self._dollars),
            is_set_aside=config.agent.name == "claude",
        )

    def must_wait(self, finding: Finding) -> bool:
        """Tell whether the agent is refused now, for a reason that a later run may not have."""
        grant = self.offer(finding)
        return bool(grant.refusal) and not grant.is_final

    def reserve(self, finding: Finding, grant: LaneGrant) -> str | None:
        """Take a grant out of what is left, and return the reservation's id."""
        if not grant.attempts:
            return None
        dollars = grant.dollars if grant.is_set_aside else 0
        self._attempts -= grant.attempts
        self._dollars -= dollars
        spend = Spend(
            id=f"{self._run_id}/{len(self.spending)}",
            finding=finding.id,
            round=_round_of(finding),
            at=self._now,
            until=self._until,
            attempts=grant.attempts,
            dollars=dollars,
            at_most=grant.dollars,
        )
        self.spending.append(spend)
        return spend.id


def _round_of(finding: Finding) -> str:
    return f"{finding.episode}.{finding.work.round}"

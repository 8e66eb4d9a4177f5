"""What a comment on the inbox says."""

from collections import defaultdict
from collections.abc import Sequence

from gateways.hosting import Hosting
from routines.patrol.inbox_text import draft_text, lane_line
from state.cause_text import why_it_broke
from state.markup import code, count, first_few, inline, link
from triage.plan.handover import has_lasted
from triage.plan.notify import Notice


def news(hosting: Hosting, notices: Sequence[Notice]) -> dict[str, str]:
    """Return a line for each notice, by its key. Where a class's tests or a draft share one, the rest are empty."""
    lanes = [notice for notice in notices if notice.kind in ("draft", "branch")]
    together: dict[object, list[Notice]] = defaultdict(list)
    for notice in notices:
        streak = notice.finding.streak
        if notice.kind in ("red", "red-class"):
            together[(streak.group, streak.group_first_run) if streak and streak.group else notice.key].append(notice)
    lines: dict[str, str] = {}
    for group in together.values():
        line, ids = _red_line(hosting, group[0], group[1:]), {notice.finding.id for notice in group}
        drafts = [notice for notice in lanes if notice.kind == "draft" and notice.finding.id in ids]
        lines |= dict.fromkeys((notice.key for notice in group), "")
        if len(drafts) == 1 and (lane := drafts[0].finding.lane):
            # Under the draft's key, since an earlier comment may have had the failure's.
            lines[drafts[0].key] = f"{line}\n  - {draft_text(lane)}"
        else:
            lines[group[0].key] = line
    return lines | {notice.key: _lane_news(hosting, notice) for notice in lanes if notice.key not in lines}


def _lane_news(hosting: Hosting, notice: Notice) -> str:
    """Announce a lane, and that its failure has lasted where that is why it has a draft."""
    lane = notice.finding.lane
    if lane and lane.pr and not lane.has_patch and has_lasted(notice.finding):
        return f"{_red_line(hosting, notice, ())}\n  - {draft_text(lane)}"
    return lane_line(hosting, notice.finding)


def _red_line(hosting: Hosting, first: Notice, others: Sequence[Notice]) -> str:
    finding = first.finding
    streak = finding.streak
    what, runs = inline(finding.title), streak.runs if streak else 1
    if streak and streak.group and (others or first.kind == "red-class"):
        what, runs = f"tests of {code(streak.group)} fail", streak.group_runs
    elif streak and streak.group and streak.group not in finding.title:
        what += f", in {code(streak.group)}"
    how_long = f" for {count(runs, 'run')} in a row" if runs > 1 else ""
    names = ", ".join(code(notice.finding.id) for notice in (first, *others[:4])) + (" and more" if others[4:] else "")
    jobs = finding.problem.red if finding.problem else ()
    where = f" in {first_few([link(code(job.label), job.url) for job in jobs], 1)}" if jobs else ""
    line = f"- Red{where}{how_long}: {what} ({'findings' if others else 'finding'} {names})"
    cause, *other_causes = {why_it_broke(notice.finding, hosting.web_url) for notice in (first, *others)}
    return f"{line}. {cause}" if cause and not other_causes else line

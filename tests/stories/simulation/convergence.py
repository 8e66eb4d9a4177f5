"""What must be true once the faults have stopped and a morning has had nothing to do."""

from tests.stories.simulation.world import PARTS, REWRITTEN, part_in


def check_settled(world, promises, last_morning):
    expect, findings = promises.expect, last_morning.report["findings"]
    promises.check_records()

    inboxes = [inbox.number for inbox in world.inboxes if inbox.state == "open"]
    expect(len(inboxes) < 2, "one inbox", f"{inboxes} are all open")
    expect(inboxes or world.inbox_closed_at or not findings, "it converges", "there are findings, and no inbox")

    listed = {number for finding in findings for number in finding["issues"]}
    unlisted = {issue.number for issue in world.open_issues if not part_in(issue.title)} - listed
    expect(not unlisted, "it converges", f"open issues {unlisted} are in no finding")
    stale = {number for number in listed if not part_in(world.hub.issues[number].title)}
    stale -= {issue.number for issue in world.open_issues}
    expect(not stale, "it converges", f"closed issues {stale} are still listed")

    for part in PARTS:
        _check_part(world, promises, part, [f for f in findings if "jobs" in f and part in str(f)])
    if world.setting.drafting:
        promises.routine_drafts.check_settled()
    missed = [item for item in world.items if not promises.delivered[item]]
    expect(not missed, "it converges", f"{missed} were never delivered")


def _check_part(world, promises, part, findings):
    pulls = [world.hub.pulls[number] for number, (subject, _) in promises.drafts.items() if subject == part]
    ours = [pull.number for pull in pulls if pull.state == "open" and pull.head not in world.commits_of_people]
    # One that keeps coming back is taken for flaky: it is listed also while green, and gets no draft.
    is_flaky = world.episodes[part] > 1 and any(finding["flaky"] for finding in findings)
    expected = int(part in world.red or is_flaky)
    promises.expect(len(findings) == expected, "it converges", f"{part} has {len(findings)} findings, not {expected}")
    # With neither its marker nor the ledger, a draft's head is unknown, so it is taken for a person's.
    known = [number for number in ours if not (world.state_lost_at and REWRITTEN in world.hub.pulls[number].body)]
    promises.expect(len(known) <= expected, "it converges", f"PRs {known} stay open for {part}")
    # A time-out that names no test is listed as infrastructure, and gets no lane.
    if part in world.red and not is_flaky and part != world.setting.hanging:
        by_people = any(pull.closed_by == "maintainer" for pull in pulls) or any(
            (finding["lane"] or {}).get("branch") in world.commits_of_people for finding in findings
        )
        promises.expect(ours or by_people, "it converges", f"{part} is red, and has no draft")

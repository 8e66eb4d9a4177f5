"""What people do. Each act says whether there was anything to do it to."""

import json

from tests.stories.simulation.world import PARTS, REWRITTEN, STATE_REF, part_in
from tests.support.fake_github import ApiError

_TITLES = ("Crash when saving", "Add a dark theme", "How do I export?", "Error on an empty upload", "Support YAML")


def _one_of(rng, things):
    things = list(things)
    return rng.choice(things) if things else None


def break_a_part(world, rng):
    if part := _one_of(rng, (part for part in PARTS if part not in world.red)):
        world.commit("main", {f"{part}.txt": "broken\n"})
        world.run_ci()
    return part


def mend_a_part(world, rng):
    if part := _one_of(rng, sorted(world.red)):
        world.commit("main", {f"{part}.txt": "ok\n"})
        world.run_ci()
    return part


def file_an_issue(world, rng):
    author = rng.choice(["maintainer", "stranger", "stranger"])
    return world.hub.add_issue(rng.choice(_TITLES), f"Seen {rng.randrange(10**6)} times.", author=author)


def report_a_failure(world, rng):
    part = _one_of(rng, sorted(world.red - {part_in(issue.title) for issue in world.open_issues}))
    if part and not world.setting.agent and part != world.setting.hanging:
        return world.hub.add_issue(f"{part} fails", f"`{world.tests[part]}` fails on main.", labels=["bug"])
    return None


def add_to_the_feed(world, rng):
    world.items.append(f"item-{len(world.items):03}")
    with world.feed.open("a") as feed:
        print(json.dumps({"id": world.items[-1]}), file=feed)
    return True


def close_a_draft(world, rng):
    if pull := _one_of(rng, world.pulls("open")):
        world.hub.close(pull.number)
        world.vetoes[pull.number] = next(world.order)
        if rng.random() < 0.3 and pull.head not in world.commits_of_people:
            world.hub.repo.git("update-ref", "-d", f"refs/heads/{pull.head}", may_fail=True)
    return pull


def reopen_a_draft(world, rng):
    if pull := _one_of(rng, (pull for pull in world.pulls("closed") if pull.number in world.vetoes)):
        try:
            world.hub.reopen(pull.number)
        except ApiError:  # Its branch is gone.
            return None
        del world.vetoes[pull.number]
        world.reopened[pull.number] = next(world.order)
    return pull


def ask_for_a_retry(world, rng):
    if pull := _one_of(rng, (pull for pull in world.pulls("closed") if pull.number in world.vetoes)):
        world.hub.comment(pull.number, "/dawnpatrol retry")
        world.asked_again.add(pull.number)
    return pull


def merge_a_draft(world, rng):
    if pull := _one_of(rng, world.pulls("open")):
        try:
            world.hub.merge(pull.number, delete_branch=rng.random() < 0.7)
        except ApiError:  # It conflicts.
            return None
        world.commits_of_people.pop(pull.head, None)
        world.run_ci()
    return pull


def push_to_a_lane(world, rng):
    branch = _one_of(rng, sorted(name for name in world.hub.repo.branches() if name.startswith("triage/")))
    if commit := branch and world.commit(branch, {"NOTES.md": f"Try {rng.random()}\n"}):
        world.commits_of_people.setdefault(branch, (commit, next(world.order)))
    return commit


def edit_a_draft(world, rng):
    if pull := _one_of(rng, world.pulls("open")):
        body = rng.choice([f"{pull.body}\r\nMy notes.", REWRITTEN])
        world.hub.edit(pull.number, body=body)
        world.notes[pull.number] = body.splitlines()[-1], next(world.order)
    return pull


def request_changes(world, rng):
    pull = _one_of(rng, world.pulls("open"))
    return pull and world.hub.review(pull.number, "changes_requested", "Please do it another way.")


def comment(world, rng):
    item = _one_of(rng, [*world.inboxes, *world.pulls("open"), *world.open_issues])
    return item and world.hub.comment(item.number, "Any news?", rng.choice(["maintainer", "stranger"]))


def edit_the_inbox(world, rng):
    inbox = _one_of(rng, world.inboxes)
    return inbox and world.hub.edit(inbox.number, title="Our morning list", body=f"{inbox.body}\r\nMy notes.")


def close_or_reopen_the_inbox(world, rng):
    if not world.inboxes:
        return None
    is_open = world.inboxes[0].state == "open"
    world.inbox_closed_at = next(world.order) if is_open else None
    return world.hub.edit(world.inboxes[0].number, state="closed" if is_open else "open")


def change_an_issue(world, rng):
    """Each of these moves it in a list, or takes it out."""
    if issue := _one_of(rng, (issue for issue in world.open_issues if not part_in(issue.title))):
        edit = lambda number: world.hub.edit(number, body=f"Seen {rng.randrange(10**6)} times.")  # noqa: E731
        rng.choice([edit, edit, world.hub.close])(issue.number)
    return issue


def delete_the_state(world, rng):
    if (
        not world.hub.repo.resolve(STATE_REF)
        or world.hub.repo.git("update-ref", "-d", STATE_REF, may_fail=True) is None
    ):
        return False
    world.state_lost_at, world.damage = next(world.order), None
    return True


def damage_the_state(world, rng):
    name = rng.choice(["ledger.json"] * 3 + ["runs.jsonl", "issues.jsonl", "logbook.json"])
    if world.damage or not (sound := world.stored(name)):
        return False
    damaged = sound[: rng.randrange(1, len(sound))].rstrip("}\n ") if rng.random() < 0.7 else "<<<<<<< ours\n" + sound
    if name.endswith(".json") and rng.random() < 0.4:
        damaged = json.dumps(json.loads(sound) | {"version": 99})
    if not world.commit(STATE_REF.removeprefix("refs/heads/"), {name: damaged}):
        return False
    world.damage = name, damaged, sound, next(world.order)
    return True


def restore_the_state(world, rng):
    name, _, sound, _ = world.damage
    world.commit(STATE_REF.removeprefix("refs/heads/"), {name: sound + "\n"})
    world.damage = None
    return True


DAILY_LIFE = {break_a_part: 3, mend_a_part: 2, file_an_issue: 1, report_a_failure: 1}
# These may also come while a command runs. With their weights.
MEDDLING = {
    close_a_draft: 5,
    push_to_a_lane: 3,
    reopen_a_draft: 1,
    ask_for_a_retry: 1,
    edit_a_draft: 2,
    request_changes: 2,
    comment: 2,
    edit_the_inbox: 1,
    close_or_reopen_the_inbox: 1,
    change_an_issue: 1,
    delete_the_state: 2,
    damage_the_state: 1,
}


def meddle(world, rng, acts):
    (act,) = rng.choices(list(acts), list(acts.values()))
    with world.hub.lock:
        if not act(world, rng):
            return None
    world.struck[f"people {act.__name__.replace('_', ' ')}"] += 1
    return act.__name__

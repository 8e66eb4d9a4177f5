"""What people do about routines: ask for a new version, and approve or reject. Each says whether it could be done."""

import json


def want_a_version(world, rng):
    """There are few, so that a change that was vetoed comes up again."""
    world.wanted.write_text(f"{rng.randrange(1, 5)}\n")
    return True


def waiting_runs(world):
    try:
        runs = json.loads(world.stored("logbook.json") or "{}").get("runs", [])
    except ValueError:
        return []
    return [run for run in runs if "hold" in run and "approval" not in run["hold"] and not run.get("withdrawn")]


def note_approval(world, run):
    """Keep what the person read, before they say yes."""
    patch = world.outbox / run["routine"] / f"{run['run_id']}.patch"
    world.approved.setdefault(
        run["run_id"], world.untouched_patches.get(patch) or (patch.exists() and patch.read_text())
    )


def approve_by_comment(world, rng):
    if not ((runs := waiting_runs(world)) and world.open_issues):
        return None
    run, author = rng.choice(runs), rng.choice(["maintainer", "maintainer", "stranger"])
    if author == "maintainer":
        note_approval(world, run)
    return world.hub.comment(world.open_issues[0].number, f"/dawnpatrol approve {run['run_id']}", author)


def alter_a_patch(world, rng):
    if not (patches := sorted(world.outbox.glob("bump/*.patch"))) or patches[-1] in world.untouched_patches:
        return None
    text = world.untouched_patches[patches[-1]] = patches[-1].read_text()
    return patches[-1].write_text(f"{text.rstrip()}0\n")


def answer_in_a_terminal(driver, run, *weathers, rejects=False):
    world = driver.world
    if not rejects:
        note_approval(world, run)
    command = driver.run(f"approve {run['run_id']} {'--reject' if rejects else '--yes'}", *weathers, lasting=True)
    if rejects and command.code == 0:
        world.rejected.add(run["run_id"])
    world.reached["rejections" if rejects else "approvals in a terminal"] += command.code == 0


ABOUT_APPROVALS = {approve_by_comment: 4, alter_a_patch: 1}

"""Every command, argument, flag and choice of the release is still taken."""

from itertools import zip_longest

from tests.contract.release import released_json

WIDER = {None: [None], "integer": ["integer", "number", "text"], "number": ["number", "text"], "text": ["text"]}


def lost_choices(old, new):
    if not new["choices"]:
        return []
    return sorted(set(old["choices"] or ["any other value"]) - set(new["choices"]))


def flag_breaks(old, new):
    for name, was in old.items():
        if name not in new:
            yield f"{name} is gone"
            continue
        if new[name]["value"] not in WIDER[was["value"]]:
            yield f"{name} took {was['value']}, and now takes {new[name]['value']}"
        yield from (f"{name} no longer takes {choice}" for choice in lost_choices(was, new[name]))
    for name, now in new.items():
        if now["required"] and not old.get(name, {}).get("required"):
            yield f"{name} is now required"


def argument_breaks(old, new):
    for number, (was, now) in enumerate(zip_longest(old, new), 1):
        if not now:
            yield f"argument {number} is gone"
        elif now["required"] and not (was and was["required"]):
            yield f"argument {number} is now required"
        elif was and was["many"] and not now["many"]:
            yield f"argument {number} no longer repeats"
        elif was:
            yield from (f"argument {number} no longer takes {choice}" for choice in lost_choices(was, now))


def test_every_command_takes_what_it_took(commands):
    breaks = []
    for name, old in released_json("commands.json").items():
        new = commands.get(name)
        found = (
            [*flag_breaks(old["flags"], new["flags"]), *argument_breaks(old["arguments"], new["arguments"])]
            if new
            else ["it is gone"]
        )
        breaks += [f"dawnpatrol {name}: {text}" for text in found]
    assert breaks == []

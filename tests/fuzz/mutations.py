"""Changes that flipping bytes seldom finds: a JSON value of another shape, and a long run of one piece."""

import json

_ODD_VALUES = [
    *(None, True, -1, 0.5, 1e308, float("nan"), 10**30, [], {}, [[]], [None], [1], {"a": {}}),
    *("", " ", "\n", "\0", "\ud800", "a", "9" * 4400, "<!-- @a -->"),
    *("2026-03-04", "0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00"),
]


def with_odd_value(data, chance):
    """The data as it is, unless it or the chosen line is JSON."""
    lines = data.split(b"\n")
    at = chance.randrange(len(lines))
    for before, text, after in (([], data, []), (lines[:at], lines[at], lines[at + 1 :])):
        try:
            root = [json.loads(text)]
            holder, key = chance.choice(list(_places(root)))
            holder[key] = chance.choice(_ODD_VALUES)
            return b"\n".join([*before, json.dumps(root[0]).encode(), *after])
        except (ValueError, RecursionError):
            continue
    return data


def _places(holder):
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(value, dict | list):
            yield from _places(value)


def with_long_run(data, chance):
    at = chance.randint(0, len(data))
    piece = data[at : at + chance.choice([1, 1, 2, 5, 20])] or b" "
    return data[:at] + piece * (chance.choice([300, 5000]) // len(piece)) + data[at:]

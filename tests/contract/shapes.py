"""The shape of a JSON value: the types at each path, and the words that programs compare against."""

_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}
_WORD_KEYS = (
    *("status", "state", "outcome", "verdict", "delivery", "kind", "class", "verb", "trigger", "carries", "ended"),
    *("pace", "type", "triage_status", "checks[].name", "charts[].name"),
)
_DEPENDS_ON_THE_MACHINE = ".checks[].status"


def shape_of(value):
    """By path, such as `.findings[].rank`. A word stands beside the types, as in `=worked`."""
    found = {}

    def note(path, part):
        seen = found.setdefault(path, set())
        seen.add(_TYPES.get(type(part), "null"))
        if isinstance(part, dict):
            for key, inner in part.items():
                note(f"{path}.{key}", inner)
        elif isinstance(part, list):
            for inner in part:
                note(f"{path}[]", inner)
        elif isinstance(part, str) and _holds_a_word(path):
            # A loop's trigger ends in its id.
            seen.add("=loop" if part.startswith("loop ") else f"={part}")

    note("", value)
    return {path: sorted(seen) for path, seen in sorted(found.items()) if path}


def _holds_a_word(path):
    return path != _DEPENDS_ON_THE_MACHINE and path.endswith(tuple(f".{key}" for key in _WORD_KEYS))


def breaks(released, value):
    """What a program that read the release's value would miss in this one. Additions are not breaks."""
    today = shape_of(value)
    for path, was in released.items():
        if path not in today:
            yield f"{path} is gone"
            continue
        old, new = _types(was), _types(today[path])
        if old != {"null"} and not new <= (old | {"integer"} if "number" in old else old):
            yield f"{path} was {' or '.join(sorted(old))}, and is {' or '.join(sorted(new))}"
        elif new == {"null"} != old:
            yield f"{path} is now always null"
        yield from (f"{path} is no longer {word[1:]}" for word in was if word[0] == "=" and word not in today[path])


def _types(seen):
    return {entry for entry in seen if entry[0] != "="}

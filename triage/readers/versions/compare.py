"""Say what differs between the versions of a green log and a red one. A name that a log omits is seldom a change."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from state.models.cause import Change
from triage.readers.versions.inventory import RUNNER, Coverage, Inventory, Key

_KINDS = ("toolchain", "image", "action", "package")
_HOLD_SEVERAL_VERSIONS = ("npm", "crates")
_SERIES = re.compile(r"[0.]*+\d*+")
_Pair = tuple[str | None, str | None]


def changes_between(green: Inventory, red: Inventory) -> list[Change]:
    """List the changes, with those that are likelier to matter first."""
    own = green.own | red.own
    removed, added = _missing_from(red, green, ("whole",)), _missing_from(green, red, ("whole", "growing"))
    changes: dict[Change, None] = {}
    for key in green.entries | red.entries:
        if (key.registry, key.name) in own:
            continue
        old, new = green.entries.get(key), red.entries.get(key)
        before, after = old.versions if old else [], new.versions if new else []
        if new and new.replaced and not old and not green.is_sampled:
            before = [new.replaced]  # The green run left it as it was.
        pairs: list[_Pair] = list(_moves(key, before, after))
        if not after and key in removed:
            pairs = [(before[-1], None)]
        elif not before and key in added:
            pairs = [(None, after[-1])]
        changes |= dict.fromkeys(_change(key, *pair) for pair in pairs)
    return sorted(
        changes, key=lambda c: (_KINDS.index(c.kind), c.registry == "apt", not (c.before and c.after), c.name)
    )


def _moves(key: Key, before: Sequence[str], after: Sequence[str]) -> Iterator[_Pair]:
    """Pair the versions that went with those that came. One without a partner may only have been cached."""
    gone, came = (list((Counter(one) - Counter(other)).elements()) for one, other in ((before, after), (after, before)))
    if key.registry in _HOLD_SEVERAL_VERSIONS:
        for old in sorted(gone):
            if new := next((new for new in sorted(came) if _series(new) == _series(old)), None):
                gone.remove(old)
                came.remove(new)
                yield old, new
        if len(before) != len(after):
            return
    yield from zip(gone, came, strict=False)


def _series(version: str) -> list[str]:
    """Give the part that compatible releases share: 1 of 1.2.3, and 0.2 of 0.2.3."""
    return _SERIES.findall(version)[:1]


def _missing_from(other: Inventory, inventory: Inventory, trusted: Sequence[Coverage]) -> set[Key]:
    """Find the packages that the other log would have named if it had them.

    It must name at least half of the same list, and one of those at the same version: an installer that found
    its environment cached names only what moved.
    """
    listings: dict[tuple[int, str], list[Key]] = defaultdict(list)
    for key, entry in inventory.entries.items():
        if entry.versions and entry.coverage != "partial":
            listings[entry.listing, key.registry].append(key)
    missing: set[Key] = set()
    for keys in listings.values() if not other.is_sampled else ():
        shared = [key for key in keys if key in other.entries and other.entries[key].coverage in trusted]
        has_unmoved = any(inventory.entries[key].versions == other.entries[key].versions for key in shared)
        if has_unmoved and 2 * len(shared) >= len(keys):
            missing.update(key for key in keys if key not in other.entries)
    return missing


def _change(key: Key, before: str | None, after: str | None) -> Change:
    name = key.name
    if (key.kind, name) == ("image", RUNNER) and before and after:
        (old_image, _, old_build), (image, _, build) = before.partition("/"), after.partition("/")
        if image == old_image:
            name, before, after = image, old_build, build
    return Change(kind=key.kind, name=name, before=before, after=after, registry=key.registry)

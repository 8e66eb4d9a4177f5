"""Refs that cannot exist together: git treats `a/b` as a file in a folder `a`, so there can be no ref `a`."""

from collections.abc import Iterable

from gateways.errors import DawnpatrolError


def patterns_around(ref: str) -> list[str]:
    """Give the `ls-remote` patterns that list a ref and all that could collide with it."""
    parts = ref.split("/")
    return [*("/".join(parts[:length]) for length in range(2, len(parts) + 1)), f"{ref}/*"]


def colliding(ref: str, existing: Iterable[str]) -> str | None:
    return next((other for other in existing if ref.startswith(f"{other}/") or other.startswith(f"{ref}/")), None)


def collision_error(ref: str, other: str, config_key: str, where: str) -> DawnpatrolError:
    wanted, there = ref.removeprefix("refs/heads/"), other.removeprefix("refs/heads/")
    kind = "ref" if there == other else "branch"
    return DawnpatrolError(
        f"The {kind} `{there}` {where} keeps git from creating `{wanted}`, as one name is a folder of the other",
        f"Rename or delete `{there}`, or set `{config_key}` to another name in .github/dawnpatrol.yml.",
    )

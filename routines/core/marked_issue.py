"""Find an issue of ours by the marker in its body, or create it, once only."""

from collections.abc import Callable, Iterable

from gateways.github import Json
from gateways.hosting import Hosting


def find_or_create(
    hosting: Hosting, request: Json, search: Callable[[], Iterable[Json]], known: Iterable[int | None] = ()
) -> tuple[list[Json], bool]:
    """Return the `known` issues that still exist, or else those that `search` finds, or else a new one.

    The flag says whether it is new. After a lost reply, `search` is asked again before the request is repeated.
    """
    github = hosting.github
    found = [item for number in known if number and (item := github.find(f"/issues/{number}")) and github.is_here(item)]
    if found := found or list(search()):
        return found, False
    return [github.create(hosting.guard, "/issues", request, lambda: next(iter(search()), None))], True

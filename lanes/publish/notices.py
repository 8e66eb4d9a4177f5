"""Post comments. They notify people, so each thing is said once only."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime

from gateways.github import GitHub, Json
from gateways.github_errors import GitHubError
from gateways.hosting import Hosting
from state.markers import notice_marker, noticed_keys
from triage.sources.payloads import is_bot, login, parse_time
from triage.sources.people import can_write

_MOST_LINES = 20


def notify_once(
    hosting: Hosting,
    number: int,
    news: Mapping[str, str],
    heading: str,
    *,
    optional: bool = False,
    earliest: Mapping[str, datetime] | None = None,
) -> bool:
    """Post one comment with the lines whose keys no earlier comment carries. False if none was posted.

    With `optional`, a thread that is deleted or locked is no error. `earliest` has a time for some keys: a comment
    from before it does not count for that key.
    """
    try:
        return _post(hosting, number, news, heading, earliest or {})
    except GitHubError as error:
        if optional and error.is_final:
            return False
        raise


def items_with_marker(github: GitHub, items: Iterable[Json], keys: set[str]) -> Iterator[Json]:
    """Yield the issues or comments, by a bot or a writer, whose markers hold any of these keys."""
    for item in items:
        user = item.get("user")
        if noticed_keys(item.get("body")) & keys and (is_bot(user) or can_write(github, login(user) or "-")):
            yield item


def _post(
    hosting: Hosting, number: int, news: Mapping[str, str], heading: str, earliest: Mapping[str, datetime]
) -> bool:
    route = f"/issues/{number}/comments"

    def keys_in(item: Json) -> set[str]:
        at = parse_time(item.get("created_at"))
        return {key for key in noticed_keys(item["body"]) if at is None or at >= earliest.get(key, at)}

    def comments_with(keys: set[str]) -> Iterator[Json]:
        marked = items_with_marker(hosting.github, hosting.github.items(route), keys)
        return (item for item in marked if keys & keys_in(item))

    posted = {key for item in comments_with(set(news)) for key in keys_in(item)}
    new_keys = [key for key in news if key not in posted]
    lines = list(filter(None, map(news.get, new_keys)))
    if not lines:
        return False
    if lines[_MOST_LINES:]:
        lines[_MOST_LINES:] = [f"- and {len(lines) - _MOST_LINES} more"]
    body = "\n\n".join(filter(None, [heading, "\n".join(lines), notice_marker(new_keys[:1000])]))
    hosting.github.create(hosting.guard, route, {"body": body}, lambda: next(comments_with(set(new_keys)), None))
    hosting.github.commented_on.append(number)
    return True

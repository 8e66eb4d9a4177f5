"""Comments that notify people, so each thing is said once only."""

from collections.abc import Mapping

from gateways.github import Json
from gateways.github_errors import GitHubError
from gateways.hosting import Hosting
from state.markers import notice_marker, noticed_keys
from triage.sources.payloads import is_bot, login
from triage.sources.people import can_write

_MOST_LINES = 20


def notify_once(
    hosting: Hosting, number: int, news: Mapping[str, str], heading: str, *, optional: bool = False
) -> bool:
    """Post one comment with the lines whose keys no earlier comment carries. False if none was posted.

    With `optional`, a thread that is deleted or locked is no error.
    """
    try:
        return _post(hosting, number, news, heading)
    except GitHubError as error:
        if optional and error.is_final:
            return False
        raise


def _post(hosting: Hosting, number: int, news: Mapping[str, str], heading: str) -> bool:
    route = f"/issues/{number}/comments"

    def carrying(keys: set[str]) -> list[Json]:
        comments = (item for item in hosting.github.items(route) if noticed_keys(item.get("body")) & keys)
        return [
            item
            for item in comments
            if is_bot(item.get("user")) or can_write(hosting.github, login(item.get("user")) or "-")
        ]

    said = {key for item in carrying(set(news)) for key in noticed_keys(item["body"])}
    unsaid = [key for key in news if key not in said]
    if not unsaid:
        return False
    lines = [news[key] for key in unsaid[:_MOST_LINES]]
    if unsaid[_MOST_LINES:]:
        lines.append(f"- and {len(unsaid) - _MOST_LINES} more")
    body = "\n\n".join(filter(None, [heading, "\n".join(lines), notice_marker(unsaid[:1000])]))
    hosting.github.create(hosting.guard, route, {"body": body}, lambda: next(iter(carrying(set(unsaid))), None))
    return True

"""Keep what strangers wrote from an agent that can edit, unless its routine has `trust_strangers`."""

from routines.runner.sources import Item
from state.config.catalog import Catalog
from state.config.routine import Routine

WITHHELD = "[withheld: written by someone without write access]"
_TEXTS = ("title", "body", "why")


def editor_without_trust(catalog: Catalog, routine: Routine) -> str | None:
    """Name this routine, or one after it, whose agent may not see strangers' text. An output can pass such text on."""
    reached = {routine.name: routine}
    for other in catalog.routines.values():
        if other.after in reached:
            reached.setdefault(other.name, other)
    return next((name for name, stage in reached.items() if not stage.trust_strangers and _can_edit(stage)), None)


def item_for_job(catalog: Catalog, routine: Routine, item: Item) -> Item:
    """Withhold by today's files: the chain may have gained an editor since the job's item was read."""
    is_from_github = any(source.github for name, source in routine.sources.items() if name in item.get("sources", ()))
    return without_strangers(item) if is_from_github and editor_without_trust(catalog, routine) else item


def without_strangers(item: Item) -> Item:
    if item.get("stranger") is True:
        item = item | {key: WITHHELD for key in _TEXTS if item.get(key)}
    if not isinstance(comments := item.get("comments"), list):
        return item
    return item | {"comments": [without_strangers(each) if isinstance(each, dict) else each for each in comments]}


def _can_edit(routine: Routine) -> bool:
    if (agent := routine.agent) is None:
        return False
    from routines.runner.agent.tools import Tools  # slow to import, and a command has no use for it

    try:
        tools = Tools.named(routine.tools or agent.tools)
    except ValueError:
        return True  # Its own run names the fault. Once that is mended, it may well edit.
    has_free_shell = not agent.sandbox and (agent.command is not None or not tools.is_read_only)
    return tools.can_edit or routine.opens_draft or has_free_shell

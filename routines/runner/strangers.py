"""Keep what strangers wrote from an agent that can edit, unless its routine has `trust_strangers`."""

from routines.runner.inputs import Item, SourceReply
from state.config.catalog import Catalog
from state.config.routine import Routine

WITHHELD = "[withheld: written by someone without write access]"
_TEXTS = ("title", "body", "why")


def editor_without_trust(catalog: Catalog, routine: Routine) -> str | None:
    """Name this routine, or one after it, whose agent may not see strangers' text. An output can pass such text on."""
    stages = catalog.including(routine).stages_from(routine.name)
    return next((stage.name for stage in stages if catalog.bars_strangers(stage)), None)


def item_for(editor: str | None, item: Item) -> Item:
    """Withhold from a saved item, since the chain may have gained an editor after it was read."""
    return without_strangers(item) if editor else item


def reply_for(editor: str | None, reply: SourceReply) -> SourceReply:
    items = tuple(map(without_strangers, reply.items)) if editor else reply.items
    note = f"Strangers' text was withheld, since `{editor}` can edit and lacks `trust_strangers: true`"
    return reply if items == reply.items else reply.but(items=items, note=note)


def without_strangers(item: Item) -> Item:
    if item.get("stranger") is True:
        item = item | {key: WITHHELD for key in _TEXTS if item.get(key)}
    if not isinstance(comments := item.get("comments"), list):
        return item
    return item | {"comments": [without_strangers(each) if isinstance(each, dict) else each for each in comments]}

"""What every message for people says besides its text. All plain, for the carrier to escape."""

from collections.abc import Callable

from routines.delivery.senders.protocol import Message
from state.markup import one_line


def headline(message: Message) -> str:
    return one_line(": ".join(filter(None, [message.routine, message.subject.strip()])))


def missing_notice(message: Message) -> str:
    if not message.missing:
        return ""
    return one_line(f"Incomplete, as these sources could not be read: {', '.join(message.missing)}", 1000)


def cut_notice(message: Message) -> str:
    return f"Cut to fit. The whole text is in the output of run {message.run_id}."


def fitted(text: str, render: Callable[[str], str], room: int) -> tuple[str, bool]:
    """As much of the text as renders in `room` bytes, and whether it was cut.

    Cut before rendering, which keeps every escape and fence whole. Bytes bound any count of characters.
    """
    kept = text[:room]
    while (size := len((rendered := render(kept)).encode())) > room:
        kept = kept[: len(kept) * room // size]
    return rendered, len(kept) < len(text)

"""The headline and notices around a message's text. They are plain text, which the sender escapes."""

from collections.abc import Callable

from routines.delivery.senders.protocol import OutgoingMessage
from state.markup import one_line


def headline(message: OutgoingMessage) -> str:
    return one_line(": ".join(filter(None, [message.routine, message.subject.strip()])))


def missing_notice(message: OutgoingMessage) -> str:
    if not message.missing:
        return ""
    return one_line(f"Incomplete, as these sources could not be read: {', '.join(message.missing)}", 1000)


def cut_notice(message: OutgoingMessage) -> str:
    return f"Cut to fit. The whole text is in the output of run {message.run_id}."


def fitted(text: str, render: Callable[[str], str], max_bytes: int) -> tuple[str, bool]:
    """Render as much of the text as fits in `max_bytes` bytes, and say whether it was cut.

    Cut before rendering, which keeps every escape and fence whole. Bytes bound any count of characters.
    """
    kept = text[:max_bytes]
    while (size := len((rendered := render(kept)).encode())) > max_bytes:
        kept = kept[: len(kept) * max_bytes // size]
    return rendered, len(kept) < len(text)

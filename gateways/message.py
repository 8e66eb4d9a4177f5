"""A message that knows which part of it is not ours, so that the part can be left out where it would be published."""

from collections.abc import Callable
from os.path import commonprefix
from typing import Concatenate, ParamSpec, Self

_SAID = " It said: "
P = ParamSpec("P")


class Message(str):
    """Reads as its full text. `Message(text)` declares that all of it is our own words.

    `+` and `edited` keep the positions. Any other operation, an f-string too, gives undeclared text.
    """

    quote_at: int
    """Where outside text begins. A report leaves that out."""
    output_at: int
    """Where a program's own output begins. A pushed state leaves that out too."""

    def __new__(cls, text: str, quote_at: int | None = None, output_at: int | None = None) -> Self:
        message = super().__new__(cls, text)
        message.output_at = len(text) if output_at is None else min(output_at, len(text))
        message.quote_at = message.output_at if quote_at is None else min(quote_at, message.output_at)
        return message

    def __add__(self, text: str) -> "Message":
        rest, length = as_message(text), len(self)
        quote_at = self.quote_at if self.quote_at < length else length + rest.quote_at
        output_at = self.output_at if self.output_at < length else length + rest.output_at
        return Message(f"{self}{rest}", quote_at, output_at)

    @property
    def without_output(self) -> "Message":
        return Message(self[: self.output_at], self.quote_at)

    @property
    def own_words(self) -> str:
        ours = self[: self.quote_at]
        unclosed = ")" * (ours.count("(") - ours.count(")"))
        return f"{ours}: …{unclosed}" if self.quote_at < self.output_at else ours


def quoting(own_words: str, outside_text: str) -> Message:
    return Message(f"{own_words}: ", quote_at=len(own_words)) + outside_text


def with_output(own_words: str, output: str) -> Message:
    return Message(own_words + _SAID + output, output_at=len(own_words))


def as_message(text: str) -> Message:
    return text if isinstance(text, Message) else read_undeclared(text)


def read_undeclared(text: str) -> Message:
    """Read text that has no positions, as release 0.1.0 stored it. To be safe, all after a colon counts as quoted."""
    without_output = text.partition(_SAID)[0]
    return Message(text, len(without_output.partition(": ")[0]), len(without_output))


def edit_keeping_positions(
    text: str, edit: Callable[Concatenate[str, P], str], *args: P.args, **kwargs: P.kwargs
) -> str:
    """Shorten or mask text, and keep the positions if it is a `Message`."""
    result = edit(text, *args, **kwargs)
    if not isinstance(text, Message):
        return result

    def moved(position: int) -> int:
        return len(commonprefix([result, edit(text[:position], *args, **kwargs)]))  # noqa: RUF071 (not paths)

    return Message(result, moved(text.quote_at), moved(text.output_at))

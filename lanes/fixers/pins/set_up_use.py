"""What is known of the files that a set-up installs from."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class SetUpUse:
    read: frozenset[str]
    """The tracked files that its commands opened."""
    commands: str
    """Its commands and the check's."""


def has_word(text: str, word: str) -> bool:
    return re.search(rf"(?<![\w.]){re.escape(word)}(?![\w/-]|\.\w)", text) is not None

"""Build only the parts of an XML tree that a reader asks for, with bounded text."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from triage.readers.text import GAP

TEXT_CHARS = 200_000
DEEPEST = 200
MOST_CHILDREN = 500
MOST_CHILDREN_OF_A_TAG = 50


@dataclass(slots=True, eq=False)
class XmlElement:
    tag: str
    attributes: dict[str, str]
    parent: "XmlElement | None"
    children: list["XmlElement"] = field(default_factory=list)
    text: str = ""

    def get(self, name: str) -> str:
        return self.attributes.get(name, "").strip()

    def all(self, *tags: str) -> list["XmlElement"]:
        return [child for child in self.children if child.tag in tags]

    def first(self, *path: str) -> "XmlElement | None":
        child = next(iter(self.all(path[0])), None)
        return child.first(*path[1:]) if child and path[1:] else child

    def text_at(self, *path: str) -> str:
        node = self.first(*path)
        return node.text if node else ""

    def ancestors(self) -> "Iterator[XmlElement]":
        """Give the enclosing elements, nearest first."""
        node = self.parent
        while node:
            yield node
            node = node.parent

    def has_room_for(self, tag: str) -> bool:
        return len(self.children) < MOST_CHILDREN and len(self.all(tag)) < MOST_CHILDREN_OF_A_TAG


class RecordBuilder:
    """A parser's target. An element with one of `record_tags` is handed over when it ends, and no parent keeps it."""

    def __init__(self, record_tags: Collection[str]) -> None:
        self._records = record_tags
        self.open: list[XmlElement] = []
        self._finished: list[XmlElement] = []
        self._text: list[str] = []
        self._text_size = 0
        self.events = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.flush()
        if len(self.open) >= DEEPEST:
            raise ValueError("elements are nested too deeply")
        parent = self.open[-1] if self.open else None
        node = XmlElement(tag.rpartition("}")[2], attributes, parent)
        if parent and node.tag not in self._records and parent.has_room_for(node.tag):
            parent.children.append(node)
        self.open.append(node)

    def data(self, text: str) -> None:
        self._text.append(text)
        self._text_size += len(text)
        if self._text_size > TEXT_CHARS:
            self.flush()

    def end(self, _tag: str = "") -> None:
        self.flush()
        if (node := self.open.pop()).tag in self._records:
            self._finished.append(node)

    def close(self) -> None:
        while self.open:
            self.end()

    def take(self) -> list[XmlElement]:
        finished, self._finished = self._finished, []
        return finished

    def flush(self) -> None:
        self.events += 1
        if self._text and self.open:
            node, half = self.open[-1], TEXT_CHARS // 2
            text = "".join(self._text)
            if node.text or not text.isspace():
                text = node.text + text
                node.text = text if len(text) <= TEXT_CHARS else f"{text[:half]}\n{GAP}\n{text[-half:]}"
        self._text, self._text_size = [], 0

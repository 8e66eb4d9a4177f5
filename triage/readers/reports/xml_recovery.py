"""Recover the elements of XML that a parser refuses: cut off, or with a raw `<`, `&` or quote."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator

from triage.readers.reports.xml_tree import DEEPEST, RecordBuilder, XmlElement

_LONGEST_TOKEN = 4 << 20
_ATTRIBUTE = re.compile(
    r"""\s*+([\w:.-]++)\s*+=\s*+(["'])(.*?)(?:\2(?=\s*+/?>|\s*+[\w:.-]{1,60}+\s*+=\s*+["']|\s*+\Z)|\Z)""", re.DOTALL
)
_REFERENCE = re.compile(r"&(lt|gt|amp|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_NAMED = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}
_CDATA = "<![CDATA["
_ENDINGS = {_CDATA: "]]>", "<!--": "-->"}


def recover_elements(
    chunks: Iterable[str], record_tags: Collection[str], known_tags: Collection[str]
) -> Iterator[XmlElement]:
    builder = RecordBuilder(record_tags)
    for opening, rest in _tokens(chunks, known_tags):
        if opening == _CDATA:
            builder.data(rest)
        elif not opening:
            builder.data(_unescaped(rest))
        elif opening.startswith("</"):
            _close(builder, opening[2:].rpartition(":")[2])
            builder.data(_unescaped(rest.partition(">")[2]))
        elif opening not in _ENDINGS:
            _open(builder, opening[1:].rpartition(":")[2], rest)
        yield from builder.take()
    builder.close()
    yield from builder.take()


def _tokens(chunks: Iterable[str], known_tags: Collection[str]) -> Iterator[tuple[str, str]]:
    """Give each known opening, with the text from there to the next."""
    markup = re.compile(rf"<!\[CDATA\[|<!--|</?(?:\w{{1,20}}:)?(?:{'|'.join(map(re.escape, known_tags))})(?=[\s/>])")
    opening, pending = "", ""
    for chunk in chunks:
        pending, at = pending + chunk, 0
        while True:
            if ending := _ENDINGS.get(opening):
                if (end := pending.find(ending, at)) < 0:
                    break
                yield opening, pending[at:end]
                opening, at = "", end + len(ending)
            elif found := markup.search(pending, at):
                yield opening, pending[at : found.start()]
                opening, at = found[0], found.end()
            else:
                break
        pending = pending[at:]
        if len(pending) > _LONGEST_TOKEN:
            pending = pending[: _LONGEST_TOKEN // 4] + pending[-_LONGEST_TOKEN // 4 :]
    yield opening, pending


def _open(builder: RecordBuilder, tag: str, rest: str) -> None:
    attributes, at = {}, 0
    while found := _ATTRIBUTE.match(rest, at):
        attributes[found[1]], at = _unescaped(found[3]), found.end()
    inside, _, text = rest[at:].partition(">")
    if len(builder.open) >= DEEPEST:  # Only lost end tags nest so deep.
        builder.end()
    builder.start(tag, attributes)
    if inside.endswith("/"):
        builder.end()
    builder.data(_unescaped(text))


def _close(builder: RecordBuilder, tag: str) -> None:
    tags = [node.tag for node in reversed(builder.open)]
    for _ in range(tags.index(tag) + 1 if tag in tags else 0):
        builder.end()


def _unescaped(text: str) -> str:
    return _REFERENCE.sub(_character, text)


def _character(reference: re.Match[str]) -> str:
    name = reference[1]
    if name in _NAMED:
        return _NAMED[name]
    code = int(name[2:], 16) if name.startswith("#x") else int(name[1:])
    return chr(code) if code <= sys.maxunicode and not 0xD800 <= code <= 0xDFFF else "\ufffd"

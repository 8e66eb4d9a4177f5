"""Read an XML report safely and a piece at a time, and recover what it can of a malformed one."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain

from defusedxml.ElementTree import DefusedXMLParser, ParseError

from state.models.reading import Reading
from triage.readers.preprocessing.document import HEAD_BYTES, Document
from triage.readers.protocols import ReportReader
from triage.readers.reports.cases import ReportCase, reading_of
from triage.readers.reports.lines import is_preamble
from triage.readers.reports.xml_recovery import recover_elements
from triage.readers.reports.xml_tree import RecordBuilder, XmlElement

_MOST_CHUNKS_IN_A_TAG = 16
_PROLOG = re.compile(r"(?:[\s\ufeff]++|(?><\?.*?\?>)|(?><!--.*?-->)|<!DOCTYPE[^\[>]*+(?>\[.*?\]\s*+)?>)*+", re.DOTALL)
_OPENING = re.compile(r"<(?:[\w.-]++:)?([\w.-]++)")
_ROOT_AFTER_PREAMBLE = re.compile(
    r"<\?xml\s|^[ \t]*+<(?:testsuites?|test-run|test-results|TestRun|assemblies)\b", re.MULTILINE
)
_NEXT_DECLARATION = re.compile(r"(?<=>)([\s\ufeff]*+)<\?xml\s[^>]{0,200}>")
_ENCODING = re.compile(r"""\s*+<\?xml[^>]{0,100}?encoding\s*+=\s*+["']([\w.-]{1,40})""")
# XML forbids these, but runners copy them in from coloured output. They say nothing about the structure.
_ESCAPE = re.compile(r"\x1b|&#(?:27|x1[bB]);")
_FORBIDDEN = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    r"|&#(?:0{0,3}(?:[0-8]|1[124-9]|2\d|3[01])|x0{0,3}(?i:[0-8bcef]|1[\da-f]|fff[ef]));"
)


class _MalformedError(Exception):
    pass


def root_tag(document: Document) -> str | None:
    found = _root(document.head)
    return found[1] if found else None


def _root(text: str) -> re.Match[str] | None:
    """Find the first element, which may follow a few lines that the runner printed."""
    if found := _OPENING.match(text, _past_prolog(text, 0)):
        return found
    start = _ROOT_AFTER_PREAMBLE.search(text, 0, HEAD_BYTES)
    if start and is_preamble(text[: start.start()]):
        return _OPENING.match(text, _past_prolog(text, start.start()))
    return None


def _past_prolog(text: str, start: int) -> int:
    prolog = _PROLOG.match(text, start, HEAD_BYTES)
    return prolog.end() if prolog else start


def xml_reader(
    recognises: Callable[[str, str], bool], *, record_tags: Sequence[str], other_tags: Sequence[str]
) -> Callable[[Callable[[Iterable[XmlElement]], Iterable[ReportCase]]], ReportReader]:
    """Make a report reader of a function that turns the `record_tags` elements into cases.

    `recognises` gets the root's tag and the file's start. In a malformed file, only the tags given count as markup.
    """

    def decorate(cases_in: Callable[[Iterable[XmlElement]], Iterable[ReportCase]]) -> ReportReader:
        def read(document: Document) -> Reading | None:
            if not (root := root_tag(document)) or not recognises(root, document.head):
                return None
            try:
                return reading_of(cases_in(_parse(_text(document), record_tags)))
            except _MalformedError as error:
                notice = f"The XML is cut off or malformed ({error})."
            recovered = recover_elements(_text(document), record_tags, (*record_tags, *other_tags))
            return reading_of(cases_in(recovered), damage=notice)

        return read

    return decorate


def _parse(chunks: Iterable[str], record_tags: Collection[str]) -> Iterator[XmlElement]:
    builder = RecordBuilder(record_tags)
    parser = DefusedXMLParser(target=builder)
    stalled = 0
    try:
        for chunk in _as_one_document(iter(chunks)):
            events = builder.events
            parser.feed(chunk)
            stalled = stalled + 1 if builder.events == events else 0
            if stalled > _MOST_CHUNKS_IN_A_TAG:
                raise _MalformedError("a tag never ends")
            yield from builder.take()
        builder.flush()
        if builder.open and builder.open[0].text.strip("\ufeff \t\r\n"):
            raise _MalformedError("other text follows it")
        parser.feed("</documents>")
        parser.close()
    except (ParseError, ValueError) as error:
        raise _MalformedError(str(error)) from error
    yield from builder.take()


def _as_one_document(chunks: Iterator[str]) -> Iterator[str]:
    """Add one root and drop the prolog, so that joined reports parse and no DTD reaches the parser."""
    first = next(chunks, "")
    start = root.start() if (root := _root(first)) else 0
    if "<!ENTITY" in first[:start]:
        raise _MalformedError("it declares entities, which are never expanded")
    yield "<documents>" + "\n" * first.count("\n", 0, start)
    for chunk in chain([first[start:]], chunks):
        yield _NEXT_DECLARATION.sub(r"\1", chunk) if "<?xml" in chunk else chunk


def _text(document: Document) -> Iterator[str]:
    for chunk in document.text_chunks(_declared_encoding(document.head)):
        yield _FORBIDDEN.sub("", _ESCAPE.sub("^[", chunk))


def _declared_encoding(head: str) -> str | None:
    """Give the declared encoding, unless it is UTF-8, unknown, or disproved by the declaration's own bytes."""
    found = _ENCODING.match(head)
    if not found or found[1].lower().startswith(("utf", "ascii", "us-ascii")):
        return None
    try:
        return found[1] if b"<?xml \\u0041".decode(found[1], "replace") == "<?xml \\u0041" else None
    except (LookupError, ValueError):
        return None

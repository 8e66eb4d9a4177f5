"""Read an XML report safely and a piece at a time, salvaging it if it is not well formed."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from state.reading import Reading
from triage.readers.intake.document import Document
from triage.readers.reports.cases import Case, reading_of
from triage.readers.reports.xml_salvage import salvage
from triage.readers.reports.xml_tree import Node, RecordBuilder

_MOST_CHUNKS_IN_A_TAG = 16
_ROOT = re.compile(
    r"(?:\s++|(?><\?.*?\?>)|(?><!--.*?-->)|<!DOCTYPE[^\[>]*+(?>\[.*?\]\s*+)?>)*+<(?:[\w.-]++:)?([\w.-]++)", re.DOTALL
)
_DECLARATION = re.compile(r"^[\s\ufeff]*+(?:<\?xml[^>]{0,200}>)?")
_ENCODING = re.compile(r"""\s*+<\?xml[^>]{0,100}?encoding\s*+=\s*+["']([\w.-]{1,40})""")
# XML forbids these, but runners copy them in from coloured output. They say nothing about the structure.
_ESCAPE = re.compile(r"\x1b|&#(?:27|x1[bB]);")
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _MalformedError(Exception):
    pass


def root_tag(document: Document) -> str | None:
    found = _ROOT.match(document.head)
    return found[1] if found else None


def read_xml(
    document: Document,
    cases_in: Callable[[Iterable[Node]], Iterable[Case]],
    *,
    records: Collection[str],
    vocabulary: Collection[str],
) -> Reading:
    """`cases_in` gets the elements named in `records`. In a malformed file, only `vocabulary` counts as markup."""
    try:
        return reading_of(cases_in(_parse(_text(document), records)))
    except _MalformedError as error:
        notice = f"The XML is cut off or malformed ({error})."
    return reading_of(cases_in(salvage(_text(document), records, vocabulary)), salvaged=notice)


def _parse(chunks: Iterable[str], records: Collection[str]) -> Iterator[Node]:
    builder = RecordBuilder(records)
    parser = DefusedXMLParser(target=builder)
    stalled = 0
    try:
        for chunk in chunks:
            events = builder.events
            parser.feed(chunk)
            stalled = stalled + 1 if builder.events == events else 0
            if stalled > _MOST_CHUNKS_IN_A_TAG:
                raise _MalformedError("a tag never ends")
            yield from builder.take()
        parser.close()
    except DefusedXmlException as error:
        raise _MalformedError("it declares entities, which are never expanded") from error
    except (ParseError, ValueError) as error:
        raise _MalformedError(str(error)) from error
    yield from builder.take()


def _text(document: Document) -> Iterator[str]:
    chunks = document.text_chunks(_declared_encoding(document.head))
    for chunk in chain([_DECLARATION.sub("", next(chunks, ""))], chunks):
        yield _FORBIDDEN.sub("", _ESCAPE.sub("^[", chunk))


def _declared_encoding(head: str) -> str | None:
    """None for UTF-8, and for a name that is unknown or that the declaration's own bytes disprove."""
    found = _ENCODING.match(head)
    if not found or found[1].lower().startswith(("utf", "ascii", "us-ascii")):
        return None
    try:
        return found[1] if b"<?xml \\u0041".decode(found[1], "replace") == "<?xml \\u0041" else None
    except (LookupError, ValueError):
        return None

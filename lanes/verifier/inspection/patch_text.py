"""Turn a patch as someone saved it into the bytes that git can apply."""

import codecs
import re
from collections.abc import Callable, Iterator

from gateways.files import decode, encoding_of

_NAMES = re.compile(rb"^--- ([^\t\r\n]++)[^\n]*+\n\+\+\+ ([^\t\r\n]++)[^\n]*+\n(?=@@ -)", re.M)
_GIT_NAMES = re.compile(rb'^diff --git ("[^\n]+?"|\S+) ([^\r\n]+)', re.M)
_HUNK = re.compile(rb"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_PREFIXES = (b"a/", b"b/", b"c/", b"i/", b"w/", b"./")
_NO_FILE = b"/dev/null"


def unwrap(patch: bytes) -> bytes:
    """Undo what an editor or a shell did to the whole file. Other bytes are the patched files' own."""
    if not encoding_of(patch).startswith("utf-8"):
        patch = decode(patch).encode()
    patch = patch.removeprefix(codecs.BOM_UTF8)
    has_crlf_header = re.search(rb"^(?:diff --git |\+\+\+ )[^\n]*\r\n", patch, re.M)
    if has_crlf_header and not re.search(rb"^\+\+\+ .*[^\r]\n@@", patch, re.M):
        patch = patch.replace(b"\r\n", b"\n")
    patch = patch if patch.endswith(b"\n") else patch + b"\n"
    # A binary hunk ends with a blank line, which editors trim.
    return patch + b"\n" if b"\nGIT binary patch\n" in patch else patch


def has_changes(patch: bytes) -> bool:
    return bool(_name_pairs(patch))


def outside_path(patch: bytes) -> str | None:
    """Find a path that leaves the work tree or enters `.git`."""
    for old, new in _name_pairs(patch):
        name = old if new == _NO_FILE else new
        if name.startswith(b"/") or {b"..", b".git"} & set(name.lower().split(b"/")):
            return name.decode(errors="replace")
    return None


def strip_levels(patch: bytes) -> tuple[int, ...]:
    """List the values of `git apply -p` to try. A new file applies at any level, so the headers must decide."""
    pairs = _name_pairs(patch)
    both = [(old.split(b"/"), new.split(b"/")) for old, new in pairs if _NO_FILE not in (old, new)]
    if any(old[0] != new[0] and old[1:] == new[1:] != [] for old, new in both):
        return (1,)
    if all(name.startswith(_PREFIXES) for pair in pairs for name in pair if name != _NO_FILE):
        return (1, 0)
    return (0, 1)


def with_endings_of(patch: bytes, level: int, read: Callable[[str], bytes | None]) -> bytes:
    """Give each hunk the line endings of the file that it changes."""
    result: list[bytes] = []
    lines = iter(patch.split(b"\n")[:-1])
    ending = None
    for line in lines:
        result.append(line)
        if line.startswith(b"+++ "):
            names = (header[4:].split(b"\t")[0].split(b"/", level)[-1] for header in reversed(result[-2:]))
            content = next(filter(None, (read(name.decode(errors="surrogateescape")) for name in names)), None)
            ending = None if content is None else b"\r" if b"\r\n" in content else b""
        elif hunk := _HUNK.match(line):
            body = _hunk_body(lines, int(hunk[1] or 1), int(hunk[2] or 1))
            result.extend(body if ending is None else ((text.rstrip(b"\r") or b" ") + ending for text in body))
    return re.sub(rb"\r(\n\\ [^\r\n]*)\r?", rb"\1", b"\n".join(result) + b"\n")


def _hunk_body(lines: Iterator[bytes], old: int, new: int) -> Iterator[bytes]:
    while (old > 0 or new > 0) and (line := next(lines, None)) is not None:
        old -= not line.startswith((b"+", b"\\"))
        new -= not line.startswith((b"-", b"\\"))
        yield line


def _name_pairs(patch: bytes) -> list[tuple[bytes, bytes]]:
    return [(old.strip(b'"'), new.strip(b'"')) for old, new in _NAMES.findall(patch) or _GIT_NAMES.findall(patch)]

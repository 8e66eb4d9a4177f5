"""Keys for failures that stay the same from run to run."""

import hashlib
import re
from collections.abc import Iterable

_VOLATILE = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\d{4}-\d\d-\d\d(?:[T _]\d\d[:_-]\d\d(?:[:_-]\d\d)?(?:[.,_]\d+)?(?:Z|[+-]\d\d:?\d\d)?)?", "0"),
        (r"(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "0"),
        (r"(?i)\b0x[0-9a-f]+|(?<=@)[0-9a-f]{5,16}\b|\b(?=[a-f]*\d)[0-9a-f]{7,64}\b", "0"),
        (r"\\+", "/"),
        # Folders differ from machine to machine; under a temporary one, so do file names.
        (r"(?i)(?<![\w.])(?:[a-z]:)?(?:/[\w.~@+-]+){0,6}?/(?:tmp|temp|_temp|var/folders)/[\w./~@+-]*", "TMP"),
        (r"(?<![\w.~@+/-])(?:[A-Za-z]:)?(?:[\w.~@+-]*/)+(?=[\w.@+-]*\.\w)", ""),
        (r"(?<![\w.~@+/:-])(?:[A-Za-z]:)?(?:/[\w.~@+-]+)+/", ""),
        (r"\b(?:tmp|temp)[\w-]{6,}", "TMP"),
        # A status code is what went wrong, so it is tied to its word and survives the next rule.
        (r"(?i)\b(status|status code|http|errno)\W{1,3}(?=\d{1,3}\b)", r"\1_"),
        (r"(?<![A-Za-z_\d])\d+(?:[.:,]\d+)*(?: ?(?:[mµun]?s|m|h|sec(?:ond)?s?|min(?:ute)?s?)\b)?", "0"),
        (r"(?i)(?<=python)[\d.]+|(?<=\bgw)\d+", ""),
        (r"\s+", " "),
    ]
]
_PARAMETERS = re.compile(r"(?<=[\w)])[\[(].*[\])]$|(?<=\w) with data set .*$", re.S)
_BROWSER_PROJECT = re.compile(r"^\[[\w .-]+\] [›>] |(?<=\.[jt]s):\d+:\d+")
_GO_SUBTEST = re.compile(r"(\b(?:Test|Fuzz|Example)\w*)/(?!.*\.\w+(?:::| )).*")
_SEPARATORS = re.compile(r"\.py\b|::|[/\\.#$]| [›>] ")


def digest(*parts: str) -> str:
    """Hash the parts into an id. It starts with a letter, so it is never taken for an issue number."""
    return "f" + hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:8]


def without_volatile_parts(message: str) -> str:
    """Remove times, addresses, folders, line numbers and other numbers."""
    message = message[:1000]
    for pattern, replacement in _VOLATILE:
        message = pattern.sub(replacement, message)
    return message.strip()


def without_parameters(test: str) -> str:
    return _GO_SUBTEST.sub(r"\1", _PARAMETERS.sub("", _BROWSER_PROJECT.sub("", test[:1000])))


def key_of_test(test: str) -> str:
    """Give one spelling to a test and all its parameters, whether a log or a report named it."""
    return ".".join(part for part in _SEPARATORS.split(without_parameters(test)) if part)


def share_a_test(some: Iterable[str], others: Iterable[str]) -> bool:
    return not set(map(key_of_test, some)).isdisjoint(map(key_of_test, others))


def key_of_job(suite: str, job: str) -> str:
    """Make the key of a failure whose log cannot be had."""
    return digest("job", f"{suite} {without_matrix_cell(job)}")


def key_of_label(label: str) -> str:
    """Make a key for a job from its workflow's name and its own, which outlasts a rename of the workflow's file."""
    return digest("label", without_matrix_cell(label))


def key_of_step(name: str) -> str:
    return digest("step", name)


def without_matrix_cell(job: str) -> str:
    return job.partition(" (")[0].strip()

"""Class an error by its wording, whatever tool printed it."""

import re

from state.models.reading import FailureClass
from triage.readers.reclassify import class_of_missing_module

OWN_SERVER = re.compile(r"localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0")

_LINE_CHARS = 600
# The first to match wins. Case is ignored.
_WORDINGS: tuple[tuple[FailureClass, str], ...] = (
    # An installed package or a system library does not load.
    (
        "dependency",
        r"cannot import name .{0,200}(?:site|dist)-packages|cannot open shared object|DLL load failed"
        r"|Library not loaded|version `\w+_[\d.]+' not found|\.so[\d.]*: undefined symbol|NODE_MODULE_VERSION"
        r"|Can't locate \S+ in @INC|there is no package called|PackageNotFoundError|No package '.*' found",
    ),
    # A place, and the name of the rule that it breaks.
    ("lint", r"^\S+\.\w+:\d+(?::\d+)?:? .{0,400}[\[(][a-z@][\w@]*+(?:[-/][\w-]++)++[\])]$"),
    (
        "build",
        r"\bImportError: cannot import name|^ImportError while loading conftest|does not provide an export"
        r"|^\S+\.\w+(?::\d+:\d+|\(\d+,\d+\)): (?:fatal )?error\b|syntax error (?:at|near)"
        r"|compilation (?:error|failed)",
    ),
    (
        "infra",
        r"\brate.limit|too many (?:requests|retries|open files)|\bthrottl(?:ed|ing)|\bquota\b|abuse detection"
        r"|\bunauthori[sz]ed\b|\bforbidden$|(?:authentication|authorization|login) (?:failed|required|error)"
        r"|\b(?:invalid|expired|missing|no) (?:\w+ ){0,2}(?:credentials|api.?key)|\baccess (?:is )?denied"
        r"|\b(?:access|auth|api|github)[ _]token\b.{0,30}\b(?:invalid|expired|missing)|not authori[sz]ed"
        r"|(?:service|temporarily) unavailable|internal server error|bad gateway|try again later|network error"
        r"|\b(?:failed to|unable to|could not|cannot) (?:download|fetch|connect|pull|push|upload|clone|log ?in)\b"
        r"|\b(?:download|upload|connection|fetch) (?:has )?failed|\berror (?:downloading|uploading|pulling)\b"
        r"|\bis unhealthy|(?:not|n't) (?:become )?(?:ready|healthy)|timed? ?out (?:while )?waiting for"
        r"|out of memory|^timeout: sending signal|could not reserve enough space|unable to create (?:new )?native",
    ),
    (
        "dependency",
        r"^command not found|\b(?:is|are) not installed|no such tool|not found (?:in|on) (?:the |your )?\$?PATH"
        r"|pkg-config search path|\bpackages?(?: |NotFound).{0,60}\b(?:not (?:be )?found|not available|were not met)"
        r"|\b(?:resolve|install|satisfy|missing|unmet|conflicting) (?:\w+ ){0,2}dependenc|failed building wheel"
        r"|requires (?:at least )?(?:node|python|ruby|java|jdk|go|php|perl|cmake)\S* (?:version )?[>v\d]"
        r"|or (?:greater|higher|newer|later) is required|Unsupported ?class ?(?:file major )?version",
    ),
    (
        "lint",
        r"\b(?:style|lint\w*|formatting) (?:issues?|violations?|errors?|problems?|check failed)"
        r"|^> Task \S*(?:lint|spotless|checkstyle|detekt|pmd|format)\w* FAILED|\boffenses? detected",
    ),
)
_EXPRESSIONS = tuple((failure_class, re.compile(pattern, re.I)) for failure_class, pattern in _WORDINGS)


def class_of_error(line: str, trace: str = "") -> FailureClass | None:
    """Give the class that an error's words point to, if any. `trace` is the output that led up to it."""
    line = line[:_LINE_CHARS].strip().removeprefix("##[error]")
    if missing := class_of_missing_module(line, trace):
        return missing
    found = next((failure_class for failure_class, wording in _EXPRESSIONS if wording.search(line)), None)
    # A server that the job itself started is no outage.
    return None if found == "infra" and OWN_SERVER.search(line) else found

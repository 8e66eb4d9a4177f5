"""Find a program's output in an issue's body, fenced or not. The body must be in lower case."""

import re

_FEWEST_LOG_LINES, _FEWEST_LOG_CHARACTERS = 30, 3000
_COMMON_WORDS = (" the ", " i ", " a ", " is ")
_CHARACTERS_PER_COMMON_WORD = 150  # English prose has one in about 50.
_TRACE = re.compile(
    r"\n[ \t]*+(?:at [\w.$/<> ]++[(:]|traceback \(most|file \"[^\n\"]++\", line \d|goroutine \d|caused by: |#\d++ ++0x"
    r"|thread '|stack backtrace|segmentation fault|from \S+:\d++:in )"
)
# Each starts with a literal, which is found much faster than a choice of them.
_ERROR_LINES = (
    re.compile(r"err(?:or(?:: |[\[\]])|!)"),
    re.compile(r"ex(?:ception: |it(?:ed with)? (?:code |status )?[1-9])"),
    re.compile(r"fail(?:(?<=\nfail)|ed(?:\r?\n|[,:]| in \d| \[)|ing\r?\n|ures?:|: )"),
    re.compile(r"\n(?:fatal: |panic: |not ok )"),
)


def has_trace(body: str) -> bool:
    return bool(_TRACE.search("\n" + body))


def has_error_line(body: str) -> bool:
    return any(pattern.search(body) for pattern in _ERROR_LINES)


def is_mostly_pasted(body: str) -> bool:
    """Tell whether a body is long and has few sentences, as a log does, whichever tool wrote it."""
    is_long = len(body) >= _FEWEST_LOG_CHARACTERS or (
        (lines := body.count("\n")) >= _FEWEST_LOG_LINES
        and lines - body.count("\n\n") - body.count("\n\r\n") - body.count("\n#") >= _FEWEST_LOG_LINES
    )
    return is_long and sum(map(body.count, _COMMON_WORDS)) * _CHARACTERS_PER_COMMON_WORD < len(body)

"""Score how much a line says about why something failed, whatever tool printed it."""

import re

NAMES_A_FAULT = 4
STATES_AN_ERROR = 5
ENDS_A_BUILD = 7

STACK_FRAME = re.compile(r"\s++(?:at |from \S+:\d|\.\.\. \d+ more)")
EXIT_LINE = re.compile(r"##\[error\]Process \S+ with exit|The command \"|Done\. Your build|ERROR: Job failed: exit")

_TRIGGER_WORDS = re.compile(
    r"err|fail|fatal|exception|panic|denied|not |n't |cannot|unable|no such|no space|time[d ]|timeout|kill|abort|fault"
    r"|assert|expect|refused|invalid|missing|violation|exceed|signal|exit|cancel|memory|conflict|caused by|[✗✘✖✕❌●]"
    r"|no output|:\d+:\d+|no module|no package|unbound|unhealthy|limit|quota|unauthori|forbidden|unavailable"
    r"|required"
)
_HARMLESS = re.compile(
    r"^\s*+(?:\++ |\$ |at |File \"|\[command\]|##\[(?:command|group|warning|notice)\]|[✓✔√]|ok |(?:--- )?PASS\b|=== RUN"
    r"|Download|Compiling |Collecting |Requirement already|raise |except |assert |throw |echo |if |\d+ \|"
    r"|console\.error$|\(pass\) )"
    r"|^\W{0,8}(?:npm )?(?i:warn|debug|note\b|notice\b|hint\b|help\b)"
    r"|[Ww]arning\b[: ]|\bWARN(?:ING)?\b| PASSED\b| \.\.\. ok$"
)
_NO_ERRORS = re.compile(r"(?i)\b(?:0|no) (?:errors?|fail\w*+)|\b(?:errors?|fail\w*+)[:=] ?0\b")
# These say that something failed, and leave the reason to another line.
_BARE_VERDICT = re.compile(
    r"(?i)exit(?:ed)?(?: with)?(?: exit)?(?: code| status)?:? \d|non-zero (?:exit|code)|\*\*\* .{0,200}Error \d"
    r"|\bbuild (?:failed|failure|stopped)|see above|for more (?:details|information)|complete log of this run"
    r"|re-?run |\[Help \d\]|^\W*+(?:fail|failed|failures?|errors?)\W*+$|command failed|job failed|^Traceback "
    r"|error is not recoverable|mvn <args> -rf|full stack trace|custom container implementation failed"
    r"|After correcting the problems|Please (?:refer to|see) |^\W*+(?:\w++ )?errors? occurred\W*+$"
    r"|one or more errors|^\W*+(?:error\W++)?(?:tests?|failed): .{0,40}\d++,"
)
_SCORES = tuple(
    (score, re.compile(pattern))
    for score, pattern in (
        (8, r"^##\[error\].{0,300}(?:timed out|was canceled|exceeded the maximum|shutdown signal)"),
        (8, r"No space left on device|^No output has been received|^The job exceeded|Segmentation fault"),
        (7, r"[\d)]:? (?:- )?(?:fatal )?error\b[ :\[]|^(?:fatal|panic): |^error\[\w+\]: |^Fatal Python error"),
        (6, r"^\W*+(?:E +|Caused by: |INTERNALERROR> )?[\w.$]*(?<=\w)(?:Error|Exception|Failure)(?: \[\w+\])?(?::|$)"),
        (6, r"panicked at|(?i:out of memory)|command not found|: not found$|undefined reference|\bSIG[A-Z]{3,4}\b"),
        (6, r"\*\*\* FAILED \*\*\*|: No module named |^Can't locate \S+ in @INC|: unbound variable$"),
        (5, r"^\W*+(?:##\[error\])?(?i:error|fatal)\b[^:]{0,30}: ?\S|^##\[error\].|^E: |^\s*+(?:--- )?FAIL\b|^not ok "),
        (4, r"\bFAIL(?:ED|URE)?\b|\bERR(?:OR)?[\]!_]|\[error\]|[✗✘✖✕❌●]|(?:Error|Exception)\b|^Killed"),
        (4, r"^\S+?:\d+:\d+:? |^\s++\d+:\d+ +error |(?i:permission denied|no such file|timed out|connection refused)"),
        (4, r"(?i)rate.?limit\w* (?:\w+ )?(?:exceeded|reached)|quota exceeded|\bis unhealthy|\bunauthori[sz]ed\b"),
        (4, r"^[\w./-]++: (?:cannot|can't|could not|unable to|failed to|no such|invalid|missing) |syntax error\b"),
        (3, r"(?i)\b(?:errors?|fail(?:s|ed|ures?|ing)?|cannot|can't|could not|couldn't|unable to|not found)\b(?![/-])"),
        (2, r"(?i)\b(?:does not|doesn't) exist|\bno such\b|\bnot (?:installed|ready|healthy|supported|permitted)\b"),
        (2, r"(?i)\bnot set\b|\b(?:is|v\d[\d.]*+) required\b"),
        (2, r"(?i)\b(?:expected|denied|invalid|missing|violations?|exceed\w*|conflict\w*|aborted|timeout)\b"),
    )
)
# A program's own logging reports errors that it goes on to handle.
_LOGGED = re.compile(r"\b\d\d:\d\d:\d\d|\bINFO\b")


def error_score(line: str) -> int:
    """Score a line from 0, where it shows no error, to 8."""
    line = line[:400]
    if not _TRIGGER_WORDS.search(line.lower()) or _HARMLESS.search(line):
        return 0
    line = _NO_ERRORS.sub("", line)
    found = next((score for score, pattern in _SCORES if pattern.search(line)), 0)
    if _BARE_VERDICT.search(line):
        return min(found, 1 if len(line) < 100 or found < STATES_AN_ERROR else 3)
    return max(found - 2, 1) if found and _LOGGED.search(line[:80]) else found


def is_harmless(line: str) -> bool:
    """Say whether a line is a warning, an echo or a report of progress, whatever words it holds."""
    return bool(_HARMLESS.search(line[:400]))


def states_an_error(line: str) -> bool:
    return error_score(line) >= STATES_AN_ERROR

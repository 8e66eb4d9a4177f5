"""Recognise a line that says how far a step got, whatever tool printed it."""

import re

_TESTS_FAILED = re.compile(
    r"(?i:(?<!\b0 )(?<!no )\b(?:tests?|specs?|test (?:run|suite|case)s?) (?:have |has )?fail(?:ed|ures?)\b"
    r"(?!\W{1,3}0\b)"
    r"|(?<!\b0 )(?<!no )\bfail(?:ed|ing) (?:tests?|examples|scenarios)\b(?!\W{1,3}0\b)"
    r"|\b[1-9]\d* failing\b|\b[1-9]\d* (?:tests?|examples?|specs?|assertions), [1-9]\d* failures?"
    r"|\b[1-9]\d* failed, \d+ passed|\b\d+ passed[,;] [1-9]\d* failed)"
    r"|^\s*+--- FAIL\b|^FAIL: |^FAILED \(|^not ok \d|Tests?:? +[1-9]\d* failed|Tests run: \d+, Failures: [1-9]"
)
# These report a failed script by its name, which is `test` even when it runs a linter or a compiler.
_SCRIPT_FAILED = re.compile(r"npm (?:ERR!|error)|ELIFECYCLE|(?i:build|compil\w+|lint\w*) failed|^error Command")
_FETCHED = re.compile(
    r"\s*+(?:Successfully installed |added \d+ packages|Bundle complete|Installed \d+ packages?|Done in \d"
    r"|Status: Downloaded newer|Generating (?:optimized )?autoload|Setting up \S+ \(|.{0,200} saved \[\d)"
)


def says_tests_failed(line: str) -> bool:
    may_match = "ail" in line or "AIL" in line or line.startswith("not ok")
    return may_match and bool(_TESTS_FAILED.search(line[:400])) and not _SCRIPT_FAILED.search(line[:400])


def says_fetched(line: str) -> bool:
    return bool(_FETCHED.match(line[:300]))

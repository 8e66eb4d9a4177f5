"""Tell coverage and quality gates from CI that failed. A gate is listed, and gets no lane."""

import re

from state.models.reading import Reading

_NAME = re.compile(
    r"(?i)codecov|coveralls|\bsonar|codacy|code ?climate|\bqlty\b|codefactor|deepsource|deepscan|codebeat|codescene"
    r"|scrutinizer|qodana|teamscale|\blgtm\b|quality[-_ ]gate|^(?:(?:code|diff|patch|test)[-_ ])?coverage\b"
    r"|^code[-_ ]quality\b|\bsnyk\b|^code scanning results\b|^github-(?:advanced-security|code-scanning)$"
)
_VERDICT = re.compile(
    r"(?i)\bcoverage\b.{0,80}\b(?:below|less than|not (?:been )?(?:met|meet|reached)|decreased|dropped)\b"
    r"|\bcovered ratio is\b|\bquality gate\b.{0,20}\bfailed\b"
)


def is_named_like_a_gate(*names: str) -> bool:
    """Judge another system's check by its own name and its app's."""
    return any(map(_NAME.search, names))


def shows_only_a_missed_gate(reading: Reading | None) -> bool:
    """Judge a job by its output, since one called `coverage` can also fail to install or to test."""
    failures = reading.failures if reading else ()
    return bool(failures) and all(not failure.test and _VERDICT.search(failure.message) for failure in failures)

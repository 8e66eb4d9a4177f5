"""Find sleeps and retries, which make a flaky test fail less often and leave its fault."""

import re
from collections import Counter
from collections.abc import Iterator

from lanes.verifier.inspection.change import FileChange
from lanes.verifier.inspection.sign import Sign
from lanes.verifier.inspection.tokens import lex

_SLEEP = re.compile(
    r"(?i)\w*sleep\w*\s*\(|\bimport\b.*\bsleep +as\b|= *\w+\.sleep\b|\bEvent\(\)\.wait\("
    r"|\b(?:set|waitFor)Timeout\s*\(|\btime\.After\("
)
_RETRY = re.compile(r"(?i)\w*(?:retr(?:y|ies)|rerun)\w*|(?:@|mark\.)flaky\b|\b(?:tenacity|backoff|attempts?|tries)\b")


def waits_and_retries(change: FileChange) -> Iterator[Sign]:
    old, new = (lex(change.path, text) for text in (change.old_text, change.new_text))
    # Whole lines, so that a longer sleep counts and one that only moved does not.
    kept = Counter(line.strip() for line in old.bare.split("\n"))
    for number, line in enumerate(new.bare.split("\n"), 1):
        kept[line.strip()] -= 1
        if kept[line.strip()] >= 0:
            continue
        if _SLEEP.search(line):
            yield Sign("sleep-added", "A sleep makes a flaky test fail less often, and leaves its fault.", number)
        # Code that is about retries may be touched, but not be given more of them.
        elif (word := _RETRY.search(line)) and (word[0] not in old.bare or re.search(r"@|\b[1-9]", line)):
            yield Sign("retry-added", "A retry hides a flaky test's failure, and leaves its fault.", number)

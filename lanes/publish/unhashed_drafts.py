"""Know our own text in a draft that version 0.1.0 opened, whose marker has no hashes. In doubt, it is a person's."""

import re

from state.markup import defused, inline, one_line
from state.models.finding import Finding

_TITLE = re.compile(r"Finding \w+(?: \(\w+ patch\))?: (.*)")
_TITLE_FROM_CI = re.compile(r"\S+ fails|[\d,]+ tests fail\b.*")
_HEADING = re.compile(r"## (?:What fails|What issue \d+ reports|Receipt|What was tried|Take it over)")
_DOUBTFUL_VERDICT = r"> \*\*Suspect:\*\* .* first\.|> \*\*Unverified:\*\* .* patch\."
_LINES = {
    "": rf"\*\*Proven:\*\* the check fails .* any other\.|{_DOUBTFUL_VERDICT}"
    r"|> \[!(?:CAUTION|WARNING|NOTE)\]|> \*\*This ran unconfined\.\*\* .* receipt\."
    r"|\*\*This is a hand-over: .* yours\.|\*\*This patch(?:'s| has no) receipt.* `dawnpatrol verify`\.",
    "fails": r"- \*\*(?:Test|Error|Where|Since|Broken by):\*\* .*|There is no log to quote: it may have expired\.",
    "reports": r"No check fails for this, so start with a test that shows it\.",
    "Receipt": r"\| \| \||\|---\|---\||To repeat it, on this branch:|\*\*CI on this draft awaits approval.* run\"\."
    r"|\| (?:Base|Replayed|Commands|(?:Suite )?(?:[Bb]efore|[Aa]fter)|Also fixed|Checked on|Red in CI.*"
    r"|Attempts|Time|Cost) \| .* \|",
    "tried": r"No fix was attempted\.|Cost: .*\.|\d+\. .*: \*\*[\w-]+\*\*.*|`.*`"
    r"|(?:Gave up|No agent was run|No fixer made|Stopped at a cap|Time ran out|It used up"
    r"|The (?:agent|check|lane) could|The command did not"
    r"|The base skips|It did not finish|(?:It|The \w+) (?:fail|pass)\w+ .* on the base)\b.*",
    "over": r"Once you push a commit, the branch is yours .* (?:comment|merges)\.|(?:Fixes|Refs) #\d+"
    r"|This has happened before: the earlier pull request is #\d+\.",
}
"""By the last word of a section's heading, the lines that we wrote in it."""
_OUR_FENCE = re.compile(
    r"- \*\*(?:Since|Broken by):.*\n`+text\n.*"
    r"|To repeat it, on this branch:\n`+sh\ngit diff --binary .*"
    r"|## Take it over\n`+sh\ngit fetch origin .*"
)
"""Our last line before a fence of ours, and the fence's first two."""


def is_our_title(title: str, finding: Finding) -> bool:
    found = _TITLE.fullmatch(title)
    known = [finding.title, *([finding.problem.title] if finding.problem else [])]
    return found is not None and (
        found[1] in (defused(one_line(each, 150)) for each in known) or bool(_TITLE_FROM_CI.fullmatch(found[1]))
    )


def our_lines(lines: list[str], issue_title: str) -> set[int]:
    """Return the numbers of the lines that we wrote."""
    if not any(map(_HEADING.fullmatch, lines)):
        return set()
    ours: set[int] = set()
    section, fence, previous = "", "", ""
    fence_is_ours = follows_issue_title = in_objections = False
    for number, line in enumerate(lines):
        if fence:
            is_ours, fence = fence_is_ours, "" if line.strip() == fence else fence
        elif not line.strip():
            continue
        elif opening := re.match("```+", line):
            fence, start = opening[0], "\n".join([previous, *lines[number : number + 2]])
            is_issue_body = follows_issue_title and line == f"{fence}text"
            is_ours = fence_is_ours = is_issue_body or bool(_OUR_FENCE.fullmatch(start))
        elif _HEADING.fullmatch(line):
            section, is_ours = line.split()[-1], True
        else:
            is_issue_title = previous.startswith("## What issue") and line == inline(issue_title)
            is_ours = is_issue_title or (in_objections and line.startswith("- "))
            is_ours = is_ours or bool(re.fullmatch(_LINES[section], line))
            if line.startswith("> [!"):
                is_ours = is_ours and bool(re.fullmatch(_LINES[""], "".join(lines[number + 1 : number + 2])))
        in_objections = bool(re.fullmatch(_DOUBTFUL_VERDICT, line)) or (in_objections and line.startswith("- "))
        if is_ours:
            ours.add(number)
            follows_issue_title, previous = previous.startswith("## What issue") and line == inline(issue_title), line
    return ours

"""Class an error by its wording, whatever tool printed it."""

import re

from state.models.reading import FailureClass
from triage.readers.logs.error_lines import is_harmless
from triage.readers.reclassify import class_of_failed_import

OWN_SERVER = re.compile(r"localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0")

_LINE_CHARS = 600
_TOOLCHAIN = r"(?:node(?:\.?js)?|p?npm|yarn|python|ruby|java|jdk|jvm|go|php|perl|cmake|rustc?|gradle|xcode|swift|sdk)"
_PROGRAM = r"(?:program|executable|interpreter|compiler|linker|toolchain|[sjn]dk)"
# An environment variable that holds a secret or the address of a service.
_SETTING = r"(?-i:[A-Z\d]_(?:TOKEN|KEY|SECRET|PASSWORD|PAT|CREDENTIALS|BASE64|URL|URI|DSN|HOST))\b"
_SECRET = (
    r"(?:credentials?|(?:api|access|private|secret|ssh|deploy).?key|(?:[a-z]_|auth |api |access |npm )token|secrets?)"
)
# The first to match wins. Case is ignored.
_WORDINGS: tuple[tuple[FailureClass, str], ...] = (
    # A place, and the name of the rule that it breaks.
    ("lint", r"^\S+\.\w+:\d+(?::\d+)?:? .{0,400}[\[(][a-z@][\w@]*+(?:[-/][\w-]++)++[\])]$"),
    (
        "build",
        r"\bImportError: cannot import name|^ImportError while loading conftest|does not provide an export"
        r"|^\S+\.\w+(?::\d+:\d+|\(\d+,\d+\)): (?:fatal )?error\b|syntax error (?:at|near)"
        r"|compilation (?:error|failed)|\bsize-limit|\bbundle size",
    ),
    # The command was pointed at something that the repository lacks, so its work never began.
    (
        "build",
        r"\bMissing script|file or directory not found|there is no POM|could not (?:find `Cargo\.toml|read package\.js)"
        r"|\bcd: .{0,200}(?:No such file|can't cd)|can't open file|\.sh: line \d+: \./\S+ (?:Permission|No such)"
        r"|\b(?:unknown|unrecogni[sz]ed|no such|find an) (?:option|flag)\b",
    ),
    # Credentials and quotas.
    (
        "infra",
        r"(?<![\w/-])rate.?limit|too many (?:requests|retries|open files)|\bthrottl(?:ed|ing)|\bquota\b|abuse detection"
        r"|\bunauthori[sz]ed\b|\bforbidden$|(?:authentication|authorization|login) ?(?:failed|required|error)"
        rf"|\b(?:invalid|incorrect|expired|missing|no|set|KeyError)\b.{{0,60}}{_SECRET}\b|\baccess (?:is )?denied"
        rf"|{_SECRET}\b.{{0,40}}\b(?:invalid|expired|missing|empty|required|not (?:set|found|valid|provided|config))"
        r"|not (?:authori[sz]ed|authenticated|logged in)|(?:not|n't) have (?:\w+ ){0,2}permission|PERMISSION_DENIED"
        r"|insufficient (?:permission|privilege|scope|credit|balance)|RESOURCE_EXHAUSTED|enabled for this repository"
        r"|^Permission denied|\bcertificate\b.{0,20}\b(?:invalid|expired|revoked)"
        # An empty secret is noticed where it is first used.
        r"|^base64: .{0,40}(?:invalid input|error decoding)|validation errors? for \w*Settings\b"
        r"|\b(?:missing|required) (?:\w+ )?env(?:ironment)? var"
        r"|\benv(?:ironment)? var.{0,80}(?:not set|missing|required)|\bno value for required variable"
        rf"|{_SETTING}.{{0,30}}\b(?:not (?:set|provided|configured)|missing|required|empty|must be set|unbound|null or)"
        rf"|(?:\b(?:missing|set|define|provide)|^KeyError:|key not found:) .{{0,60}}{_SETTING}"
        r"|\b(?:no|neither) (?:token|password|api.?key)\b.{0,40}\b(?:found|provided|given|specified)"
        r"|(?-i:[a-z](?:Url|Key)) is required|\binvalid auth\b",
    ),
    # Other machines and services, and this machine's own limits.
    (
        "infra",
        r"(?:service|temporarily) unavailable|internal error occurred|internal server error|bad gateway"
        r"|try again later|network error"
        r"|\b(?:failed to|unable to|could not|couldn't|cannot|can't) (?:download|fetch|connect|reach|pull|push|upload"
        r"|publish|clone|log ?in|authenticate)\b|\bunreachable$|context deadline exceeded"
        r"|\bECONNREFUSED\b|\bHttpError\b"
        r"|\b(?:code|status|HTTP):? (?:40[13]|429|50[0234])\b|\bconnection (?:closed|lost|aborted)"
        r"|\b(?:download|upload|connection|fetch) (?:has )?failed|\berror (?:downloading|uploading|pulling)\b"
        r"|\bis unhealthy|\bhealth.?check.{0,30} fail|(?:not|n't) (?:become )?(?:ready|healthy|start (?:within|in \d))"
        r"|timed? ?out (?:after|(?:while )?waiting)|failed to start: container|max(?:imum)? (?:attempts|retries)"
        r"|Error response from daemon"
        r"|\b4\d\d:? \(?(?:Bad Request|Payment Required|Conflict|Gone|Unprocessable)\b"
        r"|acquir\w+ (?:\w+ ){0,2}lock\b"
        r"|out of memory|^timeout: sending signal|could not reserve enough space|unable to create (?:new )?native",
    ),
    # A program or a package that is missing.
    (
        "dependency",
        r"^command not found|command \S+ not found|\b(?:is|are) not installed|no such tool|failed to spawn"
        r"|not found (?:in|on) (?:the |your )?\$?PATH|pkg-config search path|could not determine executable"
        r"|\b(?:packages?|library|plugin)(?: |NotFound).{0,60}\b(?:not (?:be )?found|not available|were not met)"
        r"|(?:not|n't) find (?:the )?(?:plugin|package|library)\b|failed building wheel"
        r"|\bld: (?:cannot find|library not found for) -l|pytest: error: unrecognized arguments"
        r"|\b(?:resolve|install|satisfy|missing|unmet|conflicting) (?:\w+ ){0,2}dependenc"
        rf"|\b(?:{_PROGRAM}|preset|dependency|test environment)(?: \S+)? (?:was |is |could |can)?not (?:be )?found"
        rf"|(?:not|n't|unable to|failed to) (?:find|locate|detect) (?:\w+ ){{0,3}}{_PROGRAM}\b"
        rf"|\bno (?:\w+ )?\w{{0,30}}{_PROGRAM} (?:could be |was )?found|\bunknown compiler|/CMakeDetermine\w+Compiler\."
        r"|\bno theme named|\bunrecogni[sz]ed theme|problem occurred starting process|requested command \S+ does not"
        r"|\b(?:did you|please) install\b|\b(?:make sure|ensure)\b.{0,60}\b(?:is|are|have) installed"
        r"|opening required '\S{0,200}vendor/autoload",
    ),
    # A version that does not fit.
    (
        "dependency",
        rf"requires (?:at least )?{_TOOLCHAIN}\S* (?:version )?[>v\d]|\bupgrade (?:to |your )?{_TOOLCHAIN}\b"
        rf"|\b{_TOOLCHAIN}\W{{1,3}}(?:\w+ )?(?:version|v?\d).{{0,80}}\b(?:(?:not |un)supported|too old|lower than"
        rf"|incompatible|is required)|\b(?:unsupported|incompatible|minimum(?: \w+)?) {_TOOLCHAIN}\b"
        r"|or (?:greater|higher|newer|later) is required|Unsupported ?class ?(?:file major )?version|`edition\d+` is"
        r"|\block ?file\b.{0,60}(?:out.?(?:of.)?date|not up.to.date|out of sync|needs)|in the lock ?file"
        r"|(?<!\b0 )(?<!\bno )(?<!severity )\bvulnerabilit(?!\w+ \()|no matching version|\bCVE-\d{4}-|\bGHSA-"
        r"|\bDependency \S+ requires\b|\b(?:requires|needs) (?:at least \S+ v?\d+\.\d|\S+ ?>= ?v?\d+\.\d|>= ?\d)"
        r"|\brequired \w+ version\b.{0,40}\bnot match|\bv\d[\d.]*+ (?:is )?required|\bunsupported (?:\w+ ){1,2}version",
    ),
    ("test", r"\bcover(?:age|ed)\b.{0,60}\b(?:below|less than|not me+t|too low|dropped|decreased|expected minimum)\b"),
    (
        "lint",
        r"\b(?:style|lint\w*|formatting) (?:issues?|violations?|errors?|problems?|check failed)|^\[eslint\]"
        r"|^> Task \S*(?:lint|spotless|checkstyle|detekt|pmd|format)\w* FAILED|\boffenses? detected",
    ),
)
_EXPRESSIONS = tuple((failure_class, re.compile(pattern, re.I)) for failure_class, pattern in _WORDINGS)
# How a project's own check tells an author what to change.
_RULE_BROKEN = re.compile(
    r"(?i)\b(?:broken|dead) (?:\w+ )?links?\b|\bbump(?:ed)?\b.{0,20}\bversion|\bversion\b.{0,20}\bbumped"
    r"|\bplease (?:re-?)?(?:generate|format|sort|commit|rebase|rename|remove|add|update|fix|bump)\b"
    r"|\brun [`'\"].{1,80}(?:to (?:fix|update|regenerate|format)|and commit)|\bout.of.(?:date|sync)\b"
    r"|not (?:up.to.date|in sync|sorted|in alphabetical)|\bviolat(?:es|ions?)\b|\bmisspel|trailing (?:white)?space"
    r"|\b(?:line|character) limit|\b(?:following|these) .{0,30}\b(?:files?|commits?)\b|\bbefore merging"
    r"|\b(?:disallowed|banned|forbidden) \w|\bconvention|\bconflict markers?"
)


def class_of_error(line: str, trace: str = "") -> FailureClass | None:
    """Give the class that an error's words point to, if any. `trace` is the output that led up to it."""
    line = line[:_LINE_CHARS].strip().removeprefix("##[error]")
    if missing := class_of_failed_import(line, trace):
        return missing
    if line.startswith("FileNotFoundError") and "in _execute_child" in trace[-1000:]:
        return "dependency"
    found = next((failure_class for failure_class, wording in _EXPRESSIONS if wording.search(line)), None)
    # A server that the job itself started is no outage.
    return None if found == "infra" and OWN_SERVER.search(line) else found


def says_rule_broken(line: str) -> bool:
    """Say whether a line reads like the verdict of a check. Other tools give such advice, so it is weak evidence."""
    return bool(_RULE_BROKEN.search(line[:_LINE_CHARS])) and not is_harmless(line)

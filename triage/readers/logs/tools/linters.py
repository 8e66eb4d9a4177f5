"""Linters, formatters, type checkers, and checks that generated files are fresh."""

from triage.readers.logs.tools.rules import Kind, Rule

RULES = (
    Rule("mypy", "lint", Kind.ERROR, r"\.pyi?:\d+(?::\d+)?: error: \S"),
    Rule("pyright", "lint", Kind.ERROR, r"\.pyi?:\d+:\d+ - error: \S"),
    Rule("ty", "lint", Kind.ERROR, r"^error\[[a-z]+(?:-[a-z]+)+\]:? \S"),
    Rule("pylint", "lint", Kind.ERROR, r"\.py:\d+:(?:\d+:)? \[?[CRWEF]\d{4}[:(]|^[CRWEF]: *\d+, *\d+: .*\([a-z-]+\)$"),
    Rule(
        "ruff",
        "lint",
        Kind.ERROR,
        r"\.(?:pyi?|ipynb):(?:cell \d+:)?\d+:\d+: [A-Z]{1,5}\d{3,4}\b",
        needs=r"ruff|fixable with",
    ),
    Rule(
        "ruff",
        "lint",
        Kind.ERROR,
        r"^[A-Z]{1,5}\d{3,4} (?:\[\*\] )?[A-Z`]|^invalid-syntax: \S",
        needs=r"--> \S+\.(?:py|ipynb)",
    ),
    Rule(
        "flake8",
        "lint",
        Kind.ERROR,
        r"\.(?:py[ix]?|pxd):\d+:\d+: [A-Z]{1,5}\d{2,4}\b"
        r"|\.py:\d+:(?:\d+:?)? (?:'.*' imported but unused|undefined name ')",
    ),
    Rule("ruff", "lint", Kind.ERROR, r"^Would reformat: \S|^unformatted: File would be reformatted"),
    Rule("black", "lint", Kind.ERROR, r"^would reformat \S|^error: cannot format \S"),
    Rule("isort", "lint", Kind.ERROR, r"Imports are incorrectly sorted"),
    Rule("pydocstyle", "lint", Kind.ERROR, r"^D[1-4]\d\d: [A-Z]"),
    Rule("bandit", "lint", Kind.ERROR, r"^>> Issue: \[B\d+"),
    Rule("yamllint", "lint", Kind.ERROR, r"^\d+:\d+ +\[error\] \S|\.ya?ml:\d+:\d+: \[error\]"),
    Rule("yamllint", "lint", Kind.ERROR, r"^\d+:\d+ +error +\S", needs=r"\.ya?ml\n\d+:\d+ "),
    Rule(
        "eslint",
        "lint",
        Kind.ERROR,
        r"^\d+:\d+ +(?:error|Error:) +\S|: line \d+, col \d+, Error - \S|^ESLint found too many warnings",
    ),
    Rule("xo", "lint", Kind.ERROR, r"^[✖×] +\d+:\d+ +\S.*  [a-z@][\w@/-]+$"),
    Rule("oxlint", "lint", Kind.ERROR, r"^[×x] (?:eslint|typescript|oxc|unicorn|react)[\w-]*\([\w/-]+\): \S"),
    Rule("lintrunner", "lint", Kind.ERROR, r"^>>> Lint for \S+:$"),
    Rule("actionlint", "lint", Kind.ERROR, r"^\.github/\S+\.ya?ml:\d+:\d+: .* \[[a-z-]+\]$"),
    Rule("hadolint", "lint", Kind.ERROR, r"Dockerfile\S*:\d+ (?:DL|SC)\d{4}\b"),
    Rule("vale", "lint", Kind.ERROR, r"^\S+\.(?:md|rst|adoc):\d+:\d+:\w+\.\w+:\S"),
    Rule("doc8", "lint", Kind.ERROR, r"\.rst:\d+: D00\d \S"),
    Rule("cppcheck", "lint", Kind.ERROR, r":\d+:\d+: (?:error|style|performance): .* \[[a-z]\w+\]$", needs="cppcheck"),
    Rule("standard", "lint", Kind.ERROR, r"\.[cm]?[jt]sx?:\d+:\d+: \S", needs=r"standard: use"),
    Rule("tslint", "lint", Kind.ERROR, r"^ERROR: (?:\([\w-]+\) )?\S+\.tsx?(?:\[\d+, \d+\]|:\d+:\d+)"),
    Rule("jshint", "lint", Kind.ERROR, r"\.js: line \d+, col \d+, \S"),
    Rule("flow", "lint", Kind.ERROR, r"^Error -{3,} \S+:\d+:\d+"),
    Rule("stylelint", "lint", Kind.ERROR, r"^\d+:\d+ +[✖×] +\S"),
    Rule("prettier", "lint", Kind.ERROR, r"^\[warn\] \S+$", needs=r"code style issues"),
    Rule("biome", "lint", Kind.ERROR, r"^\S+ (?:lint/\w+/\w+|format|organizeImports|assist/\S+|parse) .{0,12}━━━"),
    Rule("markdownlint", "lint", Kind.ERROR, r"\.mdx?: ?\d+(?::\d+)?:? (?:error )?MD\d{3}"),
    Rule("rubocop", "lint", Kind.ERROR, r":\d+:\d+: [CWEFR]: \S"),
    Rule(
        "clippy",
        "lint",
        Kind.ERROR,
        r"^error: (?!could not compile|aborting due|build failed|process didn|[Rr]ecipe )\S",
        needs=r"clippy::|rust-clippy|cargo (?:\S+ )?clippy",
    ),
    Rule("rustfmt", "lint", Kind.ERROR, r"^Diff in \S+\.rs(?::\d+| at line \d+):"),
    Rule("gofmt", "lint", Kind.ERROR, r"^diff (?:-u )?\S+\.go\.orig \S"),
    Rule("gofmt", "lint", Kind.ERROR, r"^[\w./-]+\.go$", needs=r"gofmt|goimports|gofumpt"),
    Rule("golangci-lint", "lint", Kind.ERROR, r"\.go:\d+(?::\d+)?: .* \([a-z][a-z0-9_]+\)$"),
    Rule("staticcheck", "lint", Kind.ERROR, r"\.go:\d+:\d+: .* \((?:SA|ST|S|U|QF)\d{4}\)$"),
    Rule(
        "golangci-lint",
        "lint",
        Kind.ERROR,
        r"^(?!level=|Run|Install|Cache|Rec).{8,} \([a-z]{3,}\)$",
        needs=r"golangci-lint-action",
    ),
    Rule("golint", "lint", Kind.ERROR, r"\.go:\d+:\d+: (?:exported .* should have comment|comment on exported)"),
    Rule(
        "checkstyle",
        "lint",
        Kind.ERROR,
        r"^(?:\[ant:checkstyle\] )?\[ERROR\] \S+\.\w+:\d+(?::\d+)?: .*\[\w+\]$"
        r"|^(?:\[ERROR\] )?\S+\.java:\[\d+(?:,\d+)?\] \(\w+\) \w+:",
        needs=r"checkstyle",
    ),
    Rule(
        "checkstyle",
        "lint",
        Kind.ERROR,
        r"\.java:\[\d+(?:,\d+)?\] \(\w+\) \w+:",
        needs=r"you have \d+ checkstyle violation",
    ),
    Rule("spotless", "lint", Kind.ERROR, r"The following files had format violations"),
    Rule("pmd", "lint", Kind.ERROR, r"PMD Failure: \S"),
    Rule("spotbugs", "lint", Kind.ERROR, r"^\[ERROR\] (?:High|Medium|Low): .* At \S+\.java"),
    Rule("ktlint", "lint", Kind.ERROR, r"^\S+\.kts?:\d+:\d+:? .*[(\[][\w:-]+[)\]]$", needs=r"ktlint|detekt"),
    Rule("android-lint", "lint", Kind.ERROR, r"^\S+\.(?:xml|kt|java|gradle):\d+: Error: .*\[\w+\]$"),
    Rule(
        "licence",
        "lint",
        Kind.ERROR,
        r"Files with unapproved licenses|Too many (?:files with )?unapproved licen[sc]e"
        r"|Some files do not have the expected license header|License violations were found"
        r"|(?i:files? (?:are |is )?(?:missing|don't have|do not have) (?:a |the )?(?:valid )?)licen[sc]e header",
    ),
    Rule("phpstan", "lint", Kind.ERROR, r"^\d+ {3,}[A-Z]\w+ \S", needs=r"\[error\] found \d+ error"),
    Rule("phpstan", "lint", Kind.VERDICT, r"^\[ERROR\] Found \d+ errors?$"),
    Rule("psalm", "lint", Kind.ERROR, r"^ERROR: [A-Z]\w+ - \S+\.php:\d+"),
    Rule("phpcs", "lint", Kind.ERROR, r"^\d+ \| ERROR +\| \S"),
    Rule("php-cs-fixer", "lint", Kind.ERROR, r"^\d+\) \S+\.php\b", needs=r"php.cs.fixer"),
    Rule("shellcheck", "lint", Kind.ERROR, r"\^-*\^? SC\d{4}\b|: (?:error|warning|note): .*\[SC\d{4}\]$"),
    Rule("clang-format", "lint", Kind.ERROR, r"error: code should be clang-formatted"),
    Rule("clang-tidy", "lint", Kind.ERROR, r"error: .*,-warnings-as-errors\]$"),
    Rule("cpplint", "lint", Kind.ERROR, r":\d+: .* \[(?:whitespace|build|readability|runtime|legal)/\w+\] \[\d\]$"),
    Rule("swiftlint", "lint", Kind.ERROR, r"\.swift:\d+(?::\d+)?: error: .* Violation:"),
    Rule(
        "dotnet-format",
        "lint",
        Kind.ERROR,
        r"\berror (?:WHITESPACE|IMPORTS|FINALNEWLINE|ENDOFLINE|CHARSET|(?:IDE|SA|CA)\d{4}):",
    ),
    Rule("dart", "lint", Kind.ERROR, r"^error [•-] .*\.dart:\d+:\d+"),
    Rule("codespell", "lint", Kind.ERROR, r"^\S+:\d+: \S+ ==> \S"),
    Rule("typos", "lint", Kind.ERROR, r"^error: `[^`]+` should be `"),
    Rule("cspell", "lint", Kind.ERROR, r":\d+:\d+ - (?:Unknown|Forbidden) word\b"),
    Rule("commitlint", "lint", Kind.ERROR, r"^✖ .* \[[a-z-]+\]$", needs=r"commitlint"),
    Rule("links", "lint", Kind.ERROR, r"^\[✖\] \S+ → Status: \d|^\(.*line +\d+\) broken +\S"),
    Rule("gitlint", "lint", Kind.ERROR, r"^\d+: (?:T|B|CT)\d (?:Title|Body|Line|Second line) "),
    Rule(
        "policy",
        "lint",
        Kind.VERDICT,
        r"(?i:\b(?:add|missing|no|needs?|requires?|without|update)\b.{0,30}\b(?:change ?log|changeset|news ?fragment))"
        r"(?!\S*[/(])s?\b(?!.{0,20}(?:needed|required|skipping))"
        r"|(?i:change ?log\b.{0,40}\b(?:missing|required|not (?:been )?(?:updated|modified|found)))"
        r"|No new newsfragments found|^No release type found in pull request title|^Unknown release type \""
        r"|(?i:\b(?:PR|pull request|commit) (?:title|message|description|subject)\b.{0,80}"
        r"\b(?:must|should|does not|doesn't|invalid|too long))"
        r"|(?i:invalid (?:PR|pull request|commit) (?:title|message))"
        r"|commit validation: failed|(?i:\b(?:missing|no|lacks?|without|not have)\b.{0,20}\bsign(?:ed)?-off)"
        r"|not signed off\b|have to sign the CLA|^Label error\. Requires"
        r"|(?i:\b(?:PR|pull request)\b.{0,30}\b(?:must have|needs|requires|is missing)\b.{0,40}\blabels?\b)"
        r"|(?i:missing (?:a )?required labels?\b)",
        needs=r"\bpr\b|pull.request|commit|change ?log|changeset|fragment|\bcla\b|label error",
    ),
    Rule("pre-commit", "lint", Kind.VERDICT, r"\.{3}Failed$"),
    Rule(
        "checkstyle",
        "lint",
        Kind.VERDICT,
        r"Failed to execute goal \S*checkstyle|Checkstyle rule violations were found"
        r"|Execution failed for task '\S*[cC]heckstyle",
    ),
    Rule(
        "spotless", "lint", Kind.VERDICT, r"Failed to execute goal \S*spotless|Execution failed for task '\S*spotless"
    ),
    Rule(
        "maven-check",
        "lint",
        Kind.VERDICT,
        r"Failed to execute goal \S*(?:pmd|spotbugs|findbugs|apache-rat|license|format|fmt-|impsort|sortpom"
        r"|scalastyle|ktlint|forbiddenapis|revapi|japicmp|sniffer)",
    ),
    Rule(
        "gradle-check",
        "lint",
        Kind.VERDICT,
        r"Execution failed for task '\S*:(?:pmd|spotbugs|findbugs|ktlint|detekt|lint|rat'|licen[sc]e|codenarc"
        r"|apiCheck|\w*Format)",
    ),
    Rule(
        "formatter",
        "lint",
        Kind.VERDICT,
        r"Code style issues (?:found|were found)|^\d+ files? would be reformatted"
        r"|mix format failed due to --check-formatted|\bscalafmt: \d+ files must be formatted"
        r"|(?i:\b(?:not|n't|improperly|incorrectly) (?:properly |correctly )?)formatted\b"
        r"|[Ff]ormatting (?:check failed|errors|issues found)",
    ),
    Rule(
        "linter",
        "lint",
        Kind.VERDICT,
        r"^✖ \d+ problems? \([1-9]\d* errors?|^\d+ files? inspected, [1-9]\d* offenses?"
        r"|^Found [1-9]\d* errors? in \d+ files? \(|\b[Ll]int(?:ing|er)? (?:failed|errors? found|found errors)"
        r"|Failed at the \S+ (?:lint|eslint|format|prettier)\S* script"
        r"|^(?:ERROR: +)?(?:lint|flake8|pep8|style|mypy|black)\w*: (?:commands failed|FAIL code)",
    ),
    Rule(
        "generated-files",
        "lint",
        Kind.VERDICT,
        r"(?i:generated|docs?|schemas?|readme)\b.{0,60}(?:out.of.|not up.to.)date"
        r"|(?i:please|you need to|forget to) (?:re-?)?run .{0,80}(?:commit|generate|fmt|format|tidy)"
        r"|\b(?:[Ff]ound|[Dd]etected|are|has|have) uncommitted changes"
        r"|[Ww]orking (?:tree|directory) is (?:dirty|not clean)",
    ),
    Rule(
        "generated-files",
        "lint",
        Kind.VERDICT,
        r"^diff --git a/|^modified: +\S",
        needs=r"git (?:--no-pager )?diff|git status",
    ),
)

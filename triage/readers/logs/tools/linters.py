"""Linters, formatters, type checkers, and checks that generated files are fresh."""

from functools import partial

from triage.readers.logs.tools.rules import LogRule, RuleKind

_error = partial(LogRule, "lint", RuleKind.ERROR)
_verdict = partial(LogRule, "lint", RuleKind.VERDICT)

RULES = (
    _error("mypy", r"\.pyi?:\d+(?::\d+)?: error: \S", 'a.py:3: error: Name "x" is not defined  [name-defined]'),
    _error("pyright", r"\.pyi?:\d+:\d+ - error: \S", '/w/a.py:3:10 - error: "x" is not defined'),
    _error("ty", r"^error\[[a-z]+(?:-[a-z]+)+\]:? \S", "error[unresolved-reference]: Name `x` used when not defined"),
    _error(
        "pylint",
        r"\.py:\d+:(?:\d+:)? \[?[CRWEF]\d{4}[:(]|^[CRWEF]: *\d+, *\d+: .*\([a-z-]+\)$",
        "a.py:1:0: W0611: Unused import os (unused-import)",
    ),
    _error(
        "ruff",
        r"\.(?:pyi?|ipynb):(?:cell \d+:)?\d+:\d+: [A-Z]{1,5}\d{3,4}\b",
        "a.py:1:8: F401 [*] `os` imported but unused\n[*] 1 fixable with the `--fix` option.",
        needs=r"ruff|fixable with",
    ),
    _error(
        "ruff",
        r"^[A-Z]{1,5}\d{3,4} (?:\[\*\] )?[A-Z`]|^invalid-syntax: \S",
        "F401 [*] `os` imported but unused\n --> a.py:1:8",
        needs=r"--> \S+\.(?:py|ipynb)",
    ),
    _error(
        "flake8",
        r"\.(?:py[ix]?|pxd):\d+:\d+: [A-Z]{1,5}\d{2,4}\b"
        r"|\.py:\d+:(?:\d+:?)? (?:'.*' imported but unused|undefined name ')",
        "a.py:1:1: F401 'os' imported but unused",
    ),
    _error("ruff", r"^Would reformat: \S|^unformatted: File would be reformatted", "Would reformat: a.py"),
    _error("black", r"^would reformat \S|^error: cannot format \S", "would reformat a.py"),
    _error("isort", r"Imports are incorrectly sorted", "ERROR: a.py Imports are incorrectly sorted and/or formatted."),
    _error("pydocstyle", r"^D[1-4]\d\d: [A-Z]", "D100: Missing docstring in public module"),
    _error("bandit", r"^>> Issue: \[B\d+", ">> Issue: [B101:assert_used] Use of assert detected."),
    _error(
        "yamllint",
        r"^\d+:\d+ \[[a-z-]+\] \S|\.ya?ml:\d+:\d+: \[error\]",
        '##[error]2:1 [key-duplicates] duplication of key "a" in mapping',
    ),
    _error(
        "yamllint",
        r"^\d+:\d+ +error +\S",
        "a.yml\n  2:9       error    trailing spaces  (trailing-spaces)",
        needs=r"\.ya?ml\n\d+:\d+ ",
    ),
    _error(
        "eslint",
        r"^\d+:\d+ +(?:error|Error:) +\S|: line \d+, col \d+, Error - \S|^ESLint found too many warnings",
        "2:1  error  'x' is not defined  no-undef",
    ),
    _error("xo", r"^[✖×] +\d+:\d+ +\S.*  [a-z@][\w@/-]+$", "✖  4:1  Missing semicolon.  @stylistic/semi"),
    _error(
        "oxlint",
        r"^[×x] (?:eslint|typescript|oxc|unicorn|react)[\w-]*\([\w/-]+\): \S",
        "× eslint(no-debugger): `debugger` statement is not allowed",
    ),
    _error("lintrunner", r"^>>> Lint for \S+:$", ">>> Lint for shop/cart.py:"),
    _error(
        "actionlint",
        r"^\.github/\S+\.ya?ml:\d+:\d+: .* \[[a-z-]+\]$",
        '.github/workflows/ci.yml:3:5: "steps" section is missing in job "test" [syntax-check]',
    ),
    _error(
        "hadolint",
        r"Dockerfile\S*:\d+ (?:DL|SC)\d{4}\b",
        "Dockerfile:3 DL3020 error: Use COPY instead of ADD for files and folders",
    ),
    _error("vale", r"^\S+\.(?:md|rst|adoc):\d+:\d+:\w+\.\w+:\S", "a.md:3:1:Vale.Spelling:Did you really mean 'teh'?"),
    _error("doc8", r"\.rst:\d+: D00\d \S", "a.rst:3: D001 Line too long"),
    _error(
        "cppcheck",
        r":\d+:\d+: (?:error|style|performance): .* \[[a-z]\w+\]$",
        "+ cppcheck src\na.c:3:1: error: Memory leak: p [memleak]",
        needs="cppcheck",
    ),
    _error(
        "standard",
        r"\.[cm]?[jt]sx?:\d+:\d+: \S",
        "standard: Use JavaScript Standard Style\n  /w/a.js:1:10: Extra semicolon. (semi)",
        needs=r"standard: use",
    ),
    _error(
        "tslint", r"^ERROR: (?:\([\w-]+\) )?\S+\.tsx?(?:\[\d+, \d+\]|:\d+:\d+)", "ERROR: a.ts:1:10 - Missing semicolon"
    ),
    _error("jshint", r"\.js: line \d+, col \d+, \S", "a.js: line 1, col 10, Missing semicolon."),
    _error("flow", r"^Error -{3,} \S+:\d+:\d+", "Error -------------------- src/a.js:3:10"),
    _error("stylelint", r"^\d+:\d+ +[✖×] +\S", "1:9  ✖  Unexpected empty block  block-no-empty"),
    _error(
        "prettier",
        r"^\[warn\] \S+$",
        "[warn] a.js\n[warn] Code style issues found in the above file.",
        needs=r"code style issues",
    ),
    _error(
        "biome",
        r"^\S+ (?:lint/\w+/\w+|format|organizeImports|assist/\S+|parse) .{0,12}━━━",
        "a.js:1:1 lint/style/noVar  FIXABLE  ━━━━━━━━",
    ),
    _error(
        "markdownlint",
        r"\.mdx?: ?\d+(?::\d+)?:? (?:error )?MD\d{3}",
        "a.md:3:9 MD009/no-trailing-spaces Trailing spaces",
    ),
    _error(
        "rubocop", r":\d+:\d+: [CWEFR]: \S", "a.rb:1:9: C: Layout/TrailingWhitespace: Trailing whitespace detected."
    ),
    _error(
        "clippy",
        r"^error: (?!could not compile|aborting due|build failed|process didn|[Rr]ecipe )\S",
        "error: unneeded `return` statement\n  = note: `-D clippy::needless-return` implied by `-D warnings`",
        needs=r"clippy::|rust-clippy|cargo (?:\S+ )?clippy",
    ),
    _error("rustfmt", r"^Diff in \S+\.rs(?::\d+| at line \d+):", "Diff in /w/src/main.rs:1:"),
    _error("gofmt", r"^diff (?:-u )?\S+\.go\.orig \S", "diff cart/sum.go.orig cart/sum.go"),
    _error("gofmt", r"^[\w./-]+\.go$", "+ gofmt -l .\ncart/sum.go", needs=r"gofmt|goimports|gofumpt"),
    _error(
        "golangci-lint",
        r"\.go:\d+(?::\d+)?: .* \([a-z][a-z0-9_]+\)$",
        "sum.go:9:2: ineffectual assignment to err (ineffassign)",
    ),
    _error("staticcheck", r"\.go:\d+:\d+: .* \((?:SA|ST|S|U|QF)\d{4}\)$", "sum.go:9:6: func total is unused (U1000)"),
    _error(
        "golangci-lint",
        r"^(?!level=|Run|Install|Cache|Rec).{8,} \([a-z]{3,}\)$",
        "Run golangci/golangci-lint-action@v6\n##[error]ineffectual assignment to err (ineffassign)",
        needs=r"golangci-lint-action",
    ),
    _error(
        "golint",
        r"\.go:\d+:\d+: (?:exported .* should have comment|comment on exported)",
        "sum.go:9:1: exported function Sum should have comment or be unexported",
    ),
    _error(
        "checkstyle",
        r"^(?:\[ant:checkstyle\] )?\[ERROR\] \S+\.\w+:\d+(?::\d+)?: .*\[\w+\]$"
        r"|^(?:\[ERROR\] )?\S+\.java:\[\d+(?:,\d+)?\] \(\w+\) \w+:",
        "[ant:checkstyle] [ERROR] /w/A.java:3:8: Unused import - java.io.File. [UnusedImports]",
        needs=r"checkstyle",
    ),
    _error(
        "checkstyle",
        r"\.java:\[\d+(?:,\d+)?\] \(\w+\) \w+:",
        "[WARNING] A.java:[3] (sizes) LineLength: Line is longer than 80.\nYou have 1 Checkstyle violation.",
        needs=r"you have \d+ checkstyle violation",
    ),
    _error("spotless", r"The following files had format violations", "> The following files had format violations:"),
    _error("pmd", r"PMD Failure: \S", "[WARNING] PMD Failure: shop.Cart:3 Rule:UnusedPrivateField Priority:3"),
    _error(
        "spotbugs",
        r"^\[ERROR\] (?:High|Medium|Low): .* At \S+\.java",
        "[ERROR] High: Null pointer dereference of x in shop.Cart.sum() [shop.Cart] At Cart.java:[line 3]",
    ),
    _error(
        "ktlint",
        r"^\S+\.kts?:\d+:\d+:? .*[(\[][\w:-]+[)\]]$",
        "> Task :ktlintCheck\n/w/A.kt:3:1: Unused import (standard:no-unused-imports)",
        needs=r"ktlint|detekt",
    ),
    _error(
        "android-lint",
        r"^\S+\.(?:xml|kt|java|gradle):\d+: Error: .*\[\w+\]$",
        "/w/A.kt:3: Error: Call requires API level 26 [NewApi]",
    ),
    _error(
        "licence",
        r"Files with unapproved licenses|Too many (?:files with )?unapproved licen[sc]e"
        r"|Some files do not have the expected license header|License violations were found"
        r"|(?i:files? (?:are |is )?(?:missing|don't have|do not have) (?:a |the )?(?:valid )?)licen[sc]e header",
        "[WARNING] Files with unapproved licenses:",
    ),
    _error(
        "phpstan",
        r"^\d+ {3,}[A-Z]\w+ \S",
        "12     Undefined variable: $x\n [ERROR] Found 1 error",
        needs=r"\[error\] found \d+ error",
    ),
    _verdict("phpstan", r"^\[ERROR\] Found \d+ errors?$", "[ERROR] Found 1 error"),
    _error(
        "psalm",
        r"^ERROR: [A-Z]\w+ - \S+\.php:\d+",
        "ERROR: UndefinedVariable - src/A.php:3:9 - Cannot find referenced variable $x",
    ),
    _error("phpcs", r"^\d+ \| ERROR +\| \S", "3 | ERROR | [x] Expected 1 space after IF keyword; 0 found"),
    _error("php-cs-fixer", r"^\d+\) \S+\.php\b", "PHP CS Fixer 3.64.0\n   1) src/A.php", needs=r"php.cs.fixer"),
    _error(
        "shellcheck",
        r"\^-*\^? SC\d{4}\b|: (?:error|warning|note): .*\[SC\d{4}\]$",
        "^-- SC2086 (info): Double quote to prevent globbing and word splitting.",
    ),
    _error(
        "clang-format",
        r"error: code should be clang-formatted",
        "a.c:1:11: error: code should be clang-formatted [-Wclang-format-violations]",
    ),
    _error(
        "clang-tidy",
        r"error: .*,-warnings-as-errors\]$",
        "a.cpp:3:9: error: use nullptr [modernize-use-nullptr,-warnings-as-errors]",
    ),
    _error(
        "cpplint",
        r":\d+: .* \[(?:whitespace|build|readability|runtime|legal)/\w+\] \[\d\]$",
        "a.cc:3:  Missing space before {  [whitespace/braces] [5]",
    ),
    _error(
        "swiftlint",
        r"\.swift:\d+(?::\d+)?: error: .* Violation:",
        "A.swift:3:9: error: Force Cast Violation: Force casts should be avoided (force_cast)",
    ),
    _error(
        "dotnet-format",
        r"\berror (?:WHITESPACE|IMPORTS|FINALNEWLINE|ENDOFLINE|CHARSET|(?:IDE|SA|CA)\d{4}):",
        "A.cs(3,9): error WHITESPACE: Fix whitespace formatting.",
    ),
    _error(
        "dart", r"^error [•-] .*\.dart:\d+:\d+", "error • Undefined name 'x' • lib/a.dart:3:9 • undefined_identifier"
    ),
    _error("codespell", r"^\S+:\d+: \S+ ==> \S", "a.py:3: teh ==> the"),
    _error("typos", r"^error: `[^`]+` should be `", "error: `teh` should be `the`"),
    _error("cspell", r":\d+:\d+ - (?:Unknown|Forbidden) word\b", "a.md:3:1 - Unknown word (shopp)"),
    _error(
        "commitlint",
        r"^✖ .* \[[a-z-]+\]$",
        "+ npx commitlint --last\n✖   type may not be empty [type-empty]",
        needs=r"commitlint",
    ),
    _error(
        "links", r"^\[✖\] \S+ → Status: \d|^\(.*line +\d+\) broken +\S", "[✖] https://shop.example/old → Status: 404"
    ),
    _error(
        "gitlint",
        r"^\d+: (?:T|B|CT)\d (?:Title|Body|Line|Second line) ",
        '1: T3 Title has trailing punctuation (.): "Fix."',
    ),
    _verdict(
        "policy",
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
        "##[error]Please add a changelog entry.",
        needs=r"\bpr\b|pull.request|commit|change ?log|changeset|fragment|\bcla\b|label error",
    ),
    _verdict("pre-commit", r"\.{3}Failed$", "fix end of files.................Failed"),
    _verdict(
        "checkstyle",
        r"Failed to execute goal \S*checkstyle|Checkstyle rule violations were found"
        r"|Execution failed for task '\S*[cC]heckstyle",
        "Execution failed for task ':checkstyleMain'.",
    ),
    _verdict(
        "spotless",
        r"Failed to execute goal \S*spotless|Execution failed for task '\S*spotless",
        "Execution failed for task ':spotlessJavaCheck'.",
    ),
    _verdict(
        "maven-check",
        r"Failed to execute goal \S*(?:pmd|spotbugs|findbugs|apache-rat|license|format|fmt-|impsort|sortpom"
        r"|scalastyle|ktlint|forbiddenapis|revapi|japicmp|sniffer)",
        "[ERROR] Failed to execute goal org.apache.maven.plugins:maven-pmd-plugin:3.21.0:check",
    ),
    _verdict(
        "gradle-check",
        r"Execution failed for task '\S*:(?:pmd|spotbugs|findbugs|ktlint|detekt|lint|rat'|licen[sc]e|codenarc"
        r"|apiCheck|\w*Format)",
        "Execution failed for task ':app:detekt'.",
    ),
    _verdict(
        "formatter",
        r"Code style issues (?:found|were found)|^\d+ files? would be reformatted"
        r"|mix format failed due to --check-formatted|\bscalafmt: \d+ files must be formatted"
        r"|(?i:\b(?:not|n't|improperly|incorrectly) (?:properly |correctly )?)formatted\b"
        r"|[Ff]ormatting (?:check failed|errors|issues found)",
        "** (Mix) mix format failed due to --check-formatted.",
    ),
    _verdict(
        "linter",
        r"^✖ \d+ problems? \([1-9]\d* errors?|^\d+ files? inspected, [1-9]\d* offenses?"
        r"|^Found [1-9]\d* errors? in \d+ files? \(|\b[Ll]int(?:ing|er)? (?:failed|errors? found|found errors)"
        r"|Failed at the \S+ (?:lint|eslint|format|prettier)\S* script"
        r"|^(?:ERROR: +)?(?:lint|flake8|pep8|style|mypy|black)\w*: (?:commands failed|FAIL code)",
        "3 files inspected, 2 offenses detected",
    ),
    _verdict(
        "generated-files",
        r"(?i:generated|docs?|schemas?|readme)\b.{0,60}(?:out.of.|not up.to.)date"
        r"|(?i:please|you need to|forget to) (?:re-?)?run .{0,80}(?:commit|generate|fmt|format|tidy)"
        r"|\b(?:[Ff]ound|[Dd]etected|are|has|have) uncommitted changes"
        r"|[Ww]orking (?:tree|directory) is (?:dirty|not clean)",
        "The generated client is out of date.",
    ),
    _verdict(
        "generated-files",
        r"^diff --git a/|^modified: +\S",
        "+ git diff --exit-code\ndiff --git a/go.sum b/go.sum",
        needs=r"git (?:--no-pager )?diff|git status",
    ),
)

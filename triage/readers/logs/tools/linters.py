"""Linters, formatters, type checkers, and checks that generated files are fresh."""

from triage.readers.logs.tools.rules import RuleKind, rules_in

_ERRORS = r"""
mypy = \.pyi?:\d+(?::\d+)?: error: \S
    example = a.py:3: error: Name "x" is not defined  [name-defined]
pyright = \.pyi?:\d+:\d+ - error: \S
    example = /w/a.py:3:10 - error: "x" is not defined
ty = ^error\[[a-z]+(?:-[a-z]+)+\]:? \S
    example = error[unresolved-reference]: Name `x` used when not defined
pylint = \.py:\d+:(?:\d+:)? \[?[CRWEF]\d{4}[:(]|^[CRWEF]: *\d+, *\d+: .*\([a-z-]+\)$
    example = a.py:1:0: W0611: Unused import os (unused-import)
ruff = \.(?:pyi?|ipynb):(?:cell \d+:)?\d+:\d+: [A-Z]{1,5}\d{3,4}\b
    needs = ruff|fixable with
    example = a.py:1:8: F401 [*] `os` imported but unused
    example = [*] 1 fixable with the `--fix` option.
ruff = ^[A-Z]{1,5}\d{3,4} (?:\[\*\] )?[A-Z`]|^invalid-syntax: \S
    needs = --> \S+\.(?:py|ipynb)
    example = F401 [*] `os` imported but unused
    example =  --> a.py:1:8
flake8 = \.(?:py[ix]?|pxd):\d+:\d+: [A-Z]{1,5}\d{2,4}\b
    |\.py:\d+:(?:\d+:?)? (?:'.*' imported but unused|undefined name ')
    example = a.py:1:1: F401 'os' imported but unused
ruff = ^Would reformat: \S|^unformatted: File would be reformatted
    example = Would reformat: a.py
black = ^would reformat \S|^error: cannot format \S
    example = would reformat a.py
isort = Imports are incorrectly sorted
    example = ERROR: a.py Imports are incorrectly sorted and/or formatted.
pydocstyle = ^D[1-4]\d\d: [A-Z]
    example = D100: Missing docstring in public module
bandit = ^>> Issue: \[B\d+
    example = >> Issue: [B101:assert_used] Use of assert detected.
yamllint = ^\d+:\d+ \[[a-z-]+\] \S|\.ya?ml:\d+:\d+: \[error\]
    example = ##[error]2:1 [key-duplicates] duplication of key "a" in mapping
yamllint = ^\d+:\d+ +error +\S
    needs = \.ya?ml\n\d+:\d+[ ]
    example = a.yml
    example =   2:9       error    trailing spaces  (trailing-spaces)
eslint = ^\d+:\d+ +(?:error|Error:) +\S|: line \d+, col \d+, Error - \S|^ESLint found too many warnings
    example = 2:1  error  'x' is not defined  no-undef
xo = ^[✖×] +\d+:\d+ +\S.*  [a-z@][\w@/-]+$
    example = ✖  4:1  Missing semicolon.  @stylistic/semi
oxlint = ^[×x] (?:eslint|typescript|oxc|unicorn|react)[\w-]*\([\w/-]+\): \S
    example = × eslint(no-debugger): `debugger` statement is not allowed
lintrunner = ^>>> Lint for \S+:$
    example = >>> Lint for shop/cart.py:
actionlint = ^\.github/\S+\.ya?ml:\d+:\d+: .* \[[a-z-]+\]$
    example = .github/workflows/ci.yml:3:5: "steps" section is missing in job "test" [syntax-check]
hadolint = Dockerfile\S*:\d+ (?:DL|SC)\d{4}\b
    example = Dockerfile:3 DL3020 error: Use COPY instead of ADD for files and folders
vale = ^\S+\.(?:md|rst|adoc):\d+:\d+:\w+\.\w+:\S
    example = a.md:3:1:Vale.Spelling:Did you really mean 'teh'?
doc8 = \.rst:\d+: D00\d \S
    example = a.rst:3: D001 Line too long
cppcheck = :\d+:\d+: (?:error|style|performance): .* \[[a-z]\w+\]$
    needs = cppcheck
    example = + cppcheck src
    example = a.c:3:1: error: Memory leak: p [memleak]
standard = \.[cm]?[jt]sx?:\d+:\d+: \S
    needs = standard: use
    example = standard: Use JavaScript Standard Style
    example =   /w/a.js:1:10: Extra semicolon. (semi)
tslint = ^ERROR: (?:\([\w-]+\) )?\S+\.tsx?(?:\[\d+, \d+\]|:\d+:\d+)
    example = ERROR: a.ts:1:10 - Missing semicolon
jshint = \.js: line \d+, col \d+, \S
    example = a.js: line 1, col 10, Missing semicolon.
flow = ^Error -{3,} \S+:\d+:\d+
    example = Error -------------------- src/a.js:3:10
stylelint = ^\d+:\d+ +[✖×] +\S
    example = 1:9  ✖  Unexpected empty block  block-no-empty
prettier = ^\[warn\] \S+$
    needs = code style issues
    example = [warn] a.js
    example = [warn] Code style issues found in the above file.
biome = ^\S+ (?:lint/\w+/\w+|format|organizeImports|assist/\S+|parse) .{0,12}━━━
    example = a.js:1:1 lint/style/noVar  FIXABLE  ━━━━━━━━
markdownlint = \.mdx?: ?\d+(?::\d+)?:? (?:error )?MD\d{3}
    example = a.md:3:9 MD009/no-trailing-spaces Trailing spaces
rubocop = :\d+:\d+: [CWEFR]: \S
    example = a.rb:1:9: C: Layout/TrailingWhitespace: Trailing whitespace detected.
clippy = ^error: (?!could not compile|aborting due|build failed|process didn|[Rr]ecipe )\S
    needs = clippy::|rust-clippy|cargo (?:\S+ )?clippy
    example = error: unneeded `return` statement
    example =   = note: `-D clippy::needless-return` implied by `-D warnings`
rustfmt = ^Diff in \S+\.rs(?::\d+| at line \d+):
    example = Diff in /w/src/main.rs:1:
gofmt = ^diff (?:-u )?\S+\.go\.orig \S
    example = diff cart/sum.go.orig cart/sum.go
gofmt = ^[\w./-]+\.go$
    needs = gofmt|goimports|gofumpt
    example = + gofmt -l .
    example = cart/sum.go
golangci-lint = \.go:\d+(?::\d+)?: .* \([a-z][a-z0-9_]+\)$
    example = sum.go:9:2: ineffectual assignment to err (ineffassign)
staticcheck = \.go:\d+:\d+: .* \((?:SA|ST|S|U|QF)\d{4}\)$
    example = sum.go:9:6: func total is unused (U1000)
golangci-lint = ^(?!level=|Run|Install|Cache|Rec).{8,} \([a-z]{3,}\)$
    needs = golangci-lint-action
    example = Run golangci/golangci-lint-action@v6
    example = ##[error]ineffectual assignment to err (ineffassign)
golint = \.go:\d+:\d+: (?:exported .* should have comment|comment on exported)
    example = sum.go:9:1: exported function Sum should have comment or be unexported
checkstyle = ^(?:\[ant:checkstyle\] )?\[ERROR\] \S+\.\w+:\d+(?::\d+)?: .*\[\w+\]$
    |^(?:\[ERROR\] )?\S+\.java:\[\d+(?:,\d+)?\] \(\w+\) \w+:
    needs = checkstyle
    example = [ant:checkstyle] [ERROR] /w/A.java:3:8: Unused import - java.io.File. [UnusedImports]
checkstyle = \.java:\[\d+(?:,\d+)?\] \(\w+\) \w+:
    needs = you have \d+ checkstyle violation
    example = [WARNING] A.java:[3] (sizes) LineLength: Line is longer than 80.
    example = You have 1 Checkstyle violation.
spotless = The following files had format violations
    example = > The following files had format violations:
pmd = PMD Failure: \S
    example = [WARNING] PMD Failure: shop.Cart:3 Rule:UnusedPrivateField Priority:3
spotbugs = ^\[ERROR\] (?:High|Medium|Low): .* At \S+\.java
    example = [ERROR] High: Null pointer dereference of x in shop.Cart.sum() [shop.Cart] At Cart.java:[line 3]
ktlint = ^\S+\.kts?:\d+:\d+:? .*[(\[][\w:-]+[)\]]$
    needs = ktlint|detekt
    example = > Task :ktlintCheck
    example = /w/A.kt:3:1: Unused import (standard:no-unused-imports)
android-lint = ^\S+\.(?:xml|kt|java|gradle):\d+: Error: .*\[\w+\]$
    example = /w/A.kt:3: Error: Call requires API level 26 [NewApi]
licence = Files with unapproved licenses|Too many (?:files with )?unapproved licen[sc]e
    |Some files do not have the expected license header|License violations were found
    |(?i:files? (?:are |is )?(?:missing|don't have|do not have) (?:a |the )?(?:valid )?)licen[sc]e header
    example = [WARNING] Files with unapproved licenses:
phpstan = ^\d+ {3,}[A-Z]\w+ \S
    needs = \[error\] found \d+ error
    example = 12     Undefined variable: $x
    example =  [ERROR] Found 1 error
psalm = ^ERROR: [A-Z]\w+ - \S+\.php:\d+
    example = ERROR: UndefinedVariable - src/A.php:3:9 - Cannot find referenced variable $x
phpcs = ^\d+ \| ERROR +\| \S
    example = 3 | ERROR | [x] Expected 1 space after IF keyword; 0 found
php-cs-fixer = ^\d+\) \S+\.php\b
    needs = php.cs.fixer
    example = PHP CS Fixer 3.64.0
    example =    1) src/A.php
shellcheck = \^-*\^? SC\d{4}\b|: (?:error|warning|note): .*\[SC\d{4}\]$
    example = ^-- SC2086 (info): Double quote to prevent globbing and word splitting.
clang-format = error: code should be clang-formatted
    example = a.c:1:11: error: code should be clang-formatted [-Wclang-format-violations]
clang-tidy = error: .*,-warnings-as-errors\]$
    example = a.cpp:3:9: error: use nullptr [modernize-use-nullptr,-warnings-as-errors]
cpplint = :\d+: .* \[(?:whitespace|build|readability|runtime|legal)/\w+\] \[\d\]$
    example = a.cc:3:  Missing space before {  [whitespace/braces] [5]
swiftlint = \.swift:\d+(?::\d+)?: error: .* Violation:
    example = A.swift:3:9: error: Force Cast Violation: Force casts should be avoided (force_cast)
dotnet-format = \berror (?:WHITESPACE|IMPORTS|FINALNEWLINE|ENDOFLINE|CHARSET|(?:IDE|SA|CA)\d{4}):
    example = A.cs(3,9): error WHITESPACE: Fix whitespace formatting.
dart = ^error [•-] .*\.dart:\d+:\d+
    example = error • Undefined name 'x' • lib/a.dart:3:9 • undefined_identifier
dart-format = ^Changed \S+\.dart$
    needs = set-exit-if-changed
    example = + dart format --set-exit-if-changed .
    example = Changed lib/a.dart
    example = Formatted 1 file (1 changed) in 0.02 seconds.
codespell = ^\S+:\d+: \S+ ==> \S
    example = a.py:3: teh ==> the
typos = ^error: `[^`]+` should be `
    example = error: `teh` should be `the`
cspell = :\d+:\d+ - (?:Unknown|Forbidden) word\b
    example = a.md:3:1 - Unknown word (shopp)
commitlint = ^✖ .* \[[a-z-]+\]$
    needs = commitlint
    example = + npx commitlint --last
    example = ✖   type may not be empty [type-empty]
links = ^\[✖\] \S+ → Status: \d|^\(.*line +\d+\) broken +\S
    example = [✖] https://shop.example/old → Status: 404
gitlint = ^\d+: (?:T|B|CT)\d (?:Title|Body|Line|Second line)[ ]
    example = 1: T3 Title has trailing punctuation (.): "Fix."
"""

_VERDICTS = r"""
phpstan = ^\[ERROR\] Found \d+ errors?$
    example = [ERROR] Found 1 error
policy = (?i:\b(?:add|missing|no|needs?|requires?|without|update)\b.{0,30}\b(?:change ?log|changeset
    |news ?fragment))(?!\S*[/(])s?\b(?!.{0,20}(?:needed|required|skipping))
    |(?i:change ?log\b.{0,40}\b(?:missing|required|not (?:been )?(?:updated|modified|found)))|No new newsfragments found
    |^No release type found in pull request title|^Unknown release type \"
    |(?i:\b(?:PR|pull request|commit) (?:title|message|description|subject)\b.{0,80}\b(?:must|should|does not|doesn't
    |invalid|too long))|(?i:invalid (?:PR|pull request|commit) (?:title|message))|commit validation: failed
    |(?i:\b(?:missing|no|lacks?|without|not have)\b.{0,20}\bsign(?:ed)?-off)|not signed off\b|have to sign the CLA
    |^Label error\. Requires
    |(?i:\b(?:PR|pull request)\b.{0,30}\b(?:must have|needs|requires|is missing)\b.{0,40}\blabels?\b)
    |(?i:missing (?:a )?required labels?\b)
    needs = \bpr\b|pull.request|commit|change ?log|changeset|fragment|\bcla\b|label error
    example = ##[error]Please add a changelog entry.
dart = ^(?:warning|info) [•-] .*\.dart:\d+:\d+
    needs = \d issues? found.*(?:\nprocess completed.*)?$
    example = warning - lib/a.dart:1:8 - Unused import: 'dart:io'. - unused_import
    example = 1 issue found.
pre-commit = \.{3}Failed$
    example = fix end of files.................Failed
checkstyle = Failed to execute goal \S*checkstyle|Checkstyle rule violations were found
    |Execution failed for task '\S*[cC]heckstyle
    example = Execution failed for task ':checkstyleMain'.
spotless = Failed to execute goal \S*spotless|Execution failed for task '\S*spotless
    example = Execution failed for task ':spotlessJavaCheck'.
maven-check = Failed to execute goal \S*(?:pmd|spotbugs|findbugs|apache-rat|license|format|fmt-|impsort|sortpom
    |scalastyle|ktlint|forbiddenapis|revapi|japicmp|sniffer)
    example = [ERROR] Failed to execute goal org.apache.maven.plugins:maven-pmd-plugin:3.21.0:check
gradle-check = Execution failed for task '\S*:(?:pmd|spotbugs|findbugs|ktlint|detekt|lint|rat'|licen[sc]e|codenarc
    |apiCheck|\w*Format)
    example = Execution failed for task ':app:detekt'.
formatter = Code style issues (?:found|were found)|^\d+ files? would be reformatted
    |mix format failed due to --check-formatted|\bscalafmt: \d+ files must be formatted
    |(?i:\b(?:not|n't|improperly|incorrectly) (?:properly |correctly )?)formatted\b
    |[Ff]ormatting (?:check failed|errors|issues found)
    example = ** (Mix) mix format failed due to --check-formatted.
linter = ^✖ \d+ problems? \([1-9]\d* errors?|^\d+ files? inspected, [1-9]\d* offenses?
    |^Found [1-9]\d* errors? in \d+ files? \(|\b[Ll]int(?:ing|er)? (?:failed|errors? found|found errors)
    |Failed at the \S+ (?:lint|eslint|format|prettier)\S* script
    |^(?:ERROR: +)?(?:lint|flake8|pep8|style|mypy|black)\w*: (?:commands failed|FAIL code)
    example = 3 files inspected, 2 offenses detected
generated-files = (?i:generated|docs?|schemas?|readme)\b.{0,60}(?:out.of.|not up.to.)date
    |(?i:please|you need to|forget to) (?:re-?)?run .{0,80}(?:commit|generate|fmt|format|tidy)
    |\b(?:[Ff]ound|[Dd]etected|are|has|have) uncommitted changes|[Ww]orking (?:tree|directory) is (?:dirty|not clean)
    example = The generated client is out of date.
generated-files = ^diff --git a/|^modified: +\S
    needs = git (?:--no-pager )?diff|git status
    example = + git diff --exit-code
    example = diff --git a/go.sum b/go.sum
"""

RULES = (*rules_in(_ERRORS, "lint", RuleKind.ERROR), *rules_in(_VERDICTS, "lint", RuleKind.VERDICT))

"""Compilers and build tools."""

from functools import partial

from triage.readers.logs.tools.rules import LogRule, RuleKind

_error = partial(LogRule, "build", RuleKind.ERROR)
_test_verdict = partial(LogRule, "test", RuleKind.VERDICT)
_verdict = partial(LogRule, "build", RuleKind.VERDICT)

RULES = (
    _error("msvc", r": (?:fatal )?error (?:C|D|RC)\d{4}\b", "a.cpp(7,3): error C2065: 'x': undeclared identifier"),
    _error(
        "linker",
        r": (?:fatal )?error LNK\d+|: undefined reference to\b|: multiple definition of\b"
        r"|^Undefined symbols for architecture"
        r"|\bld(?:\.\w+|64\.lld)?(?:\.exe)?: (?:error: (?!ld returned)|cannot find |library .{0,60}not found"
        r"|framework not found)",
        "a.c:(.text+0xa): undefined reference to `sum'",
    ),
    _error("csc", r"\berror (?:CS|FS|BC)\d{4}\b", "Cart.cs(3,9): error CS1002: ; expected"),
    _error(
        "msbuild",
        r"\berror (?:MSB(?!3073|6006|8066)|NETSDK)\d{4}\b",
        "MSBUILD : error MSB1009: Project file does not exist.",
    ),
    _error(
        "tsc", r"\berror TS\d{4,5}:|^TS\d{4,5}: \S|^Type error: \S", "a.ts(1,7): error TS2304: Cannot find name 'x'."
    ),
    _error(
        "tsc",
        r"\berror NG\d{4}:|\(plugin \S+\) .{0,60}TS\d{4,5}:|^\[tsl\] ERROR in \S",
        "Error: src/app.html:1:1 - error NG8001: 'shop-cart' is not a known element:",
    ),
    _error(
        "tsd",
        r"^[✖×] +\d+:\d+ +\S",
        "index.test-d.ts:4:0\n  ✖  4:0  Expected an error, but found none.",
        needs=r"\btsd\b|\.test-d\.tsx?|\.d\.ts",
    ),
    _error(
        "type-tests",
        r"^Error: \S",
        "Error: Cannot find name 'x'. (ts)\nsvelte-check found 1 error and 0 warnings in 1 file",
        needs=r"\btstyche\b|svelte-check found [1-9]",
    ),
    _error(
        "javac",
        r"\.java:\d+: error:"
        r"|^(?:\[ERROR\] |Error: +)?(?!\[WARN|\[INFO|Warning|##)\S+\.java:\[\d+(?:,\d+)?\] (?!\(\w+\) \w+:|warning"
        r"|\[)|^\d+\. ERROR in \S+\.java"
        r"|^error: (?:warnings found and -Werror|invalid (?:source|target) release"
        r"|release version \d+ not supported)",
        "A.java:1: error: cannot find symbol",
    ),
    _error("kotlinc", r"^e: \S+\.kts?:|^\[ERROR\] \S+\.kts?: ?\(?\d+", "e: file:///w/A.kt:3:5 Unresolved reference: x"),
    _error(
        "scalac",
        r"^\[(?:error|ERROR|Error)\] +\S+\.(?:scala|sbt|java):\d+:(?:\d+:)? \S"
        r"|^\[error\] -- .{0,40}Error: \S+\.scala|\.scala:\d+: error:",
        "[error] /w/A.scala:4:7: not found: value x",
    ),
    _error("groovyc", r"^\S+\.(?:groovy|gradle): \d+: \S", "/w/A.groovy: 3: unable to resolve class Cart"),
    _error(
        "swiftc",
        r"\.swift:\d+:\d+: error:|^(?:❌|\[x\]) +\S+\.(?:swift|mm?|h):\d+:\d+:",
        "/w/A.swift:2:1: error: cannot find 'x' in scope",
    ),
    _error(
        "cc",
        r"\.(?:c|cc|cpp|cxx|c\+\+|C|h|hh|hpp|hxx|inl|ipp|tcc|inc|cu|cuh|mm?|S|s)(?::\d+(?::\d+)?"
        r"|\(\d+(?:,\d+)?\)): (?:fatal )?error\b"
        r"|^\S*(?:gcc|g\+\+|clang|clang\+\+|cc|c\+\+|cc1|cc1plus)(?:-\d+)?: (?:fatal )?error: (?!linker command)",
        "a.c:1:20: error: 'x' undeclared (first use in this function)",
    ),
    _error("rustc", r"^error\[E\d{4}\]:", "error[E0308]: mismatched types"),
    _error(
        "rustc",
        r"^error: (?!could not (?:compile|document)|aborting due|build failed|process didn|test failed|[Rr]ecipe )\S",
        "error: expected item, found `5`\nerror: could not compile `shop` (lib)",
        needs=r"could not compile|aborting due to|could not document",
    ),
    _error(
        "go",
        r"^(?:vet: )?[\w./\\@:-]+\.go:\d+:\d+: (?!.*\(\w+\)$)\S"
        r"|^[\w./-]+\.go:\d+: (?:undefined: |syntax error|cannot use |imported and not used|\S+ declared (?:and"
        r"|but) not used)",
        "cart/sum.go:9:2: undefined: total",
    ),
    # Before 1.9 there was no column. A test's own logging has no folder.
    _error(
        "go",
        r"^[\w./@-]*/[\w.-]+\.go:\d+: \S",
        "# shop/cart\ncart/sum.go:9: total redeclared in this block",
        needs=r"\n# [\w./-]+.*\n\S+\.go:\d+: ",
    ),
    _error(
        "go",
        r"import cycle not allowed|build constraints exclude all Go files",
        "imports shop/cart: import cycle not allowed",
    ),
    _error(
        "aapt",
        r"\bAAPT: error: \S|Manifest merger failed",
        "ERROR: /w/res/a.xml:3: AAPT: error: resource color/red not found.",
    ),
    _error(
        "erlc",
        r"^\S+\.[eh]rl:\d+:(?:\d+:)? (?!Warning)\S",
        "===> Compiling src/a.erl failed\nsrc/a.erl:3:1: function f/0 undefined",
        needs=r"compiling \S+ failed",
    ),
    _error(
        "clojure",
        r"^Syntax error (?:compiling|reading source|macroexpanding)",
        "Syntax error compiling at (shop/cart.clj:3:1).",
    ),
    _error("ruby", r"\.rb:\d+: syntax errors?(?:,| found)", "cart.rb:9: syntax error, unexpected end-of-input"),
    _error("ghc", r"\.l?hs:[\d:(),-]+: error\b", "src/Cart.hs:3:9: error: Variable not in scope: x"),
    _error(
        "elixir",
        r"^\*\* \((?:Compile|Syntax|TokenMissing)Error\)|^== Compilation error in file"
        r"|^Compilation failed due to warnings",
        "== Compilation error in file lib/cart.ex ==",
    ),
    _error(
        "python",
        r"^(?:Syntax|Indentation|Tab)Error: \S|^\*\*\* Error compiling\b|\.(?:pyx|pxd):\d+:\d+: \S",
        '  File "a.py", line 1\nSyntaxError: invalid syntax',
        needs=r'\.py", line \d|compileall',
    ),
    _error(
        "php",
        r"^(?:PHP )?Parse error: +\S",
        "PHP Parse error:  syntax error, unexpected end of file in a.php on line 9",
    ),
    _error(
        "webpack",
        r"^ERROR in \S|^Module (?:not found: (?:Error: )?Can|build failed|parse failed)",
        "Module not found: Error: Can't resolve './cart' in '/w/src'",
    ),
    _error("esbuild", r"^[✘X] \[ERROR\] \S|\.[cm]?[jt]sx?:\d+:\d+: ERROR:", '✘ [ERROR] Could not resolve "./cart"'),
    _error(
        "vite",
        r"^error during build:|^\[vite[\w:-]*\]:? (?:Rollup failed|Internal server error)|^(?:\[!\] )?RollupError:"
        r"|^\[!\] (?:\(plugin \S+\) )?\w*Error:",
        '[vite]: Rollup failed to resolve import "cart" from "/w/src/main.js".',
    ),
    _error("cmake", r"^CMake Error\b", "CMake Error at CMakeLists.txt:3 (find_package):"),
    _error("configure", r"^configure: error:", "configure: error: no acceptable C compiler found in $PATH"),
    _error("meson", r"meson\.build:\d+:\d+: ERROR:", 'meson.build:3:0: ERROR: Unknown variable "x".'),
    _error(
        "make",
        r"^\S*make(?:\[\d+\])?: \*\*\* No (?:rule to make|targets specified)|^\S*Makefile:\d+: \*\*\* \S"
        r"|^ninja: error:",
        "make: *** No rule to make target 'dist'.  Stop.",
    ),
    _error(
        "bazel",
        r"^ERROR: \S+(?:BUILD|BUILD\.bazel|\.bzl|WORKSPACE):\d+:\d+: (?!.*failed: \(Exit)",
        "ERROR: /w/BUILD:3:10: no such target '//lib:cart'",
    ),
    _error(
        "sphinx",
        r"^Warning, treated as error:|^(?:Sphinx|Extension|Configuration|Theme) error(?: \(\S+\))?[:!]",
        "Warning, treated as error:",
    ),
    _error(
        "sphinx",
        r": (?:WARNING|ERROR|CRITICAL): \S|^WARNING: (?:autodoc|html_static_path|toctree)",
        "index.rst:3: WARNING: undefined label: 'cart'\nbuild finished with problems, 1 warning.",
        needs=r"build finished with problems|warnings treated as errors",
    ),
    _error(
        "mkdocs",
        r"^(?:WARNING|ERROR) +- +\S",
        "WARNING -  Doc file 'a.md' contains a link 'b.md'\nAborted with 1 warnings in strict mode!",
        needs=r"in strict mode",
    ),
    _error(
        "docs",
        r"^Liquid Exception:|Docusaurus found broken links|^Error: error building site|^! LaTeX Error:"
        r"|^! Undefined control sequence",
        "! LaTeX Error: File `cart.sty' not found.",
    ),
    _error(
        "compiler",
        r"^[\w./\\:-]+\.(?:zig|proto|dart|d|f90|F90|ml|sol|vala|nim|cr|thrift|ts|scss):\d+:\d+(?:: "
        r"| - )(?:[Ee]rror): \S",
        "src/main.zig:3:9: error: use of undeclared identifier 'x'",
    ),
    _test_verdict(
        "tests",
        r"Failed to execute goal \S*(?:surefire|failsafe)"
        r"|^Execution failed for task '\S*:(?!compile|process|\w*[lL]int)(?:test\w*|\w+Test)'"
        r"|^Errors while running CTest",
        "Errors while running CTest",
    ),
    _test_verdict(
        "coverage",
        r"^FAIL Required test coverage of|^Coverage failure: total of|coverage threshold for \w+ \(.*\) not met"
        r"|^ERROR: Coverage for \w+ .* does not meet|Coverage checks have not been met",
        "Coverage failure: total of 81 is less than fail-under=90",
    ),
    _verdict(
        "linker",
        r"^collect2(?:\.exe)?: error:|error: linker command failed",
        "collect2: error: ld returned 1 exit status",
    ),
    _verdict(
        "maven",
        r"Failed to execute goal\b"
        r"|\[(?:ERROR|FATAL)\] +(?:Non-parseable POM|The build could not read|Some problems were encountered)",
        "[ERROR] Failed to execute goal org.codehaus.mojo:exec-maven-plugin:3.1.0:exec",
    ),
    _verdict(
        "gradle",
        r"^Execution failed for task\b|^A problem occurred (?:evaluating|configuring)\b",
        "Execution failed for task ':jar'.",
    ),
    _verdict(
        "docker",
        r"^(?:ERROR: )?(?:failed to build: )?failed to solve:"
        r"|^The command '/bin/(?:ba)?sh .* returned a non-zero code|^COPY failed:",
        'ERROR: failed to solve: process "/bin/sh -c ./pack" did not complete successfully: exit code: 2',
    ),
    _verdict("xcodebuild", r"^\*\* (?:BUILD|ARCHIVE) FAILED \*\*|^xcodebuild: error:", "** BUILD FAILED **"),
    _verdict(
        "cargo",
        r"^error: failed to run custom build command|^error: could not compile\b",
        "error: failed to run custom build command for `cart-sys v0.1.0`",
    ),
    _verdict("webpack", r"^Failed to compile\.", "Failed to compile."),
    _verdict("sbt", r"^\[error\] .*Compilation failed", "[error] (Compile / compileIncremental) Compilation failed"),
)

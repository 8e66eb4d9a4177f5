"""Compilers and build tools."""

from triage.readers.logs.tools.rules import Kind, Rule

RULES = (
    Rule("msvc", "build", Kind.ERROR, r": (?:fatal )?error (?:C|D|RC)\d{4}\b"),
    Rule(
        "linker",
        "build",
        Kind.ERROR,
        r": (?:fatal )?error LNK\d+|: undefined reference to\b|: multiple definition of\b"
        r"|^Undefined symbols for architecture"
        r"|\bld(?:\.\w+|64\.lld)?(?:\.exe)?: (?:error: (?!ld returned)|cannot find |library .{0,60}not found"
        r"|framework not found)",
    ),
    Rule("csc", "build", Kind.ERROR, r"\berror (?:CS|FS|BC)\d{4}\b"),
    Rule("msbuild", "build", Kind.ERROR, r"\berror (?:MSB(?!3073|6006|8066)|NETSDK)\d{4}\b"),
    Rule("tsc", "build", Kind.ERROR, r"\berror TS\d{4,5}:|^TS\d{4,5}: \S|^Type error: \S"),
    Rule("tsc", "build", Kind.ERROR, r"\berror NG\d{4}:|\(plugin \S+\) .{0,60}TS\d{4,5}:|^\[tsl\] ERROR in \S"),
    Rule("tsd", "build", Kind.ERROR, r"^[✖×] +\d+:\d+ +\S", needs=r"\btsd\b|\.test-d\.tsx?|\.d\.ts"),
    Rule("type-tests", "build", Kind.ERROR, r"^Error: \S", needs=r"\btstyche\b|svelte-check found [1-9]"),
    Rule(
        "javac",
        "build",
        Kind.ERROR,
        r"\.java:\d+: error:"
        r"|^(?:\[ERROR\] |Error: +)?(?!\[WARN|\[INFO|Warning|##)\S+\.java:\[\d+(?:,\d+)?\] (?!\(\w+\) \w+:|warning"
        r"|\[)|^\d+\. ERROR in \S+\.java"
        r"|^error: (?:warnings found and -Werror|invalid (?:source|target) release"
        r"|release version \d+ not supported)",
    ),
    Rule("kotlinc", "build", Kind.ERROR, r"^e: \S+\.kts?:|^\[ERROR\] \S+\.kts?: ?\(?\d+"),
    Rule(
        "scalac",
        "build",
        Kind.ERROR,
        r"^\[(?:error|ERROR|Error)\] +\S+\.(?:scala|sbt|java):\d+:(?:\d+:)? \S"
        r"|^\[error\] -- .{0,40}Error: \S+\.scala|\.scala:\d+: error:",
    ),
    Rule("groovyc", "build", Kind.ERROR, r"^\S+\.(?:groovy|gradle): \d+: \S"),
    Rule("swiftc", "build", Kind.ERROR, r"\.swift:\d+:\d+: error:|^(?:❌|\[x\]) +\S+\.(?:swift|mm?|h):\d+:\d+:"),
    Rule(
        "cc",
        "build",
        Kind.ERROR,
        r"\.(?:c|cc|cpp|cxx|c\+\+|C|h|hh|hpp|hxx|inl|ipp|tcc|inc|cu|cuh|mm?|S|s)(?::\d+(?::\d+)?"
        r"|\(\d+(?:,\d+)?\)): (?:fatal )?error\b"
        r"|^\S*(?:gcc|g\+\+|clang|clang\+\+|cc|c\+\+|cc1|cc1plus)(?:-\d+)?: (?:fatal )?error: (?!linker command)",
    ),
    Rule("rustc", "build", Kind.ERROR, r"^error\[E\d{4}\]:"),
    Rule(
        "rustc",
        "build",
        Kind.ERROR,
        r"^error: (?!could not (?:compile|document)|aborting due|build failed|process didn|test failed|[Rr]ecipe )\S",
        needs=r"could not compile|aborting due to|could not document",
    ),
    Rule(
        "go",
        "build",
        Kind.ERROR,
        r"^(?:vet: )?[\w./\\@:-]+\.go:\d+:\d+: (?!.*\(\w+\)$)\S"
        r"|^[\w./-]+\.go:\d+: (?:undefined: |syntax error|cannot use |imported and not used|\S+ declared (?:and"
        r"|but) not used)",
    ),
    # Before 1.9 there was no column. A test's own logging has no folder.
    Rule("go", "build", Kind.ERROR, r"^[\w./@-]*/[\w.-]+\.go:\d+: \S", needs=r"\n# [\w./-]+.*\n\S+\.go:\d+: "),
    Rule("go", "build", Kind.ERROR, r"import cycle not allowed|build constraints exclude all Go files"),
    Rule("aapt", "build", Kind.ERROR, r"\bAAPT: error: \S|Manifest merger failed"),
    Rule("erlc", "build", Kind.ERROR, r"^\S+\.[eh]rl:\d+:(?:\d+:)? (?!Warning)\S", needs=r"compiling \S+ failed"),
    Rule("clojure", "build", Kind.ERROR, r"^Syntax error (?:compiling|reading source|macroexpanding)"),
    Rule("ruby", "build", Kind.ERROR, r"\.rb:\d+: syntax errors?(?:,| found)"),
    Rule("ghc", "build", Kind.ERROR, r"\.l?hs:[\d:(),-]+: error\b"),
    Rule(
        "elixir",
        "build",
        Kind.ERROR,
        r"^\*\* \((?:Compile|Syntax|TokenMissing)Error\)|^== Compilation error in file"
        r"|^Compilation failed due to warnings",
    ),
    Rule(
        "python",
        "build",
        Kind.ERROR,
        r"^(?:Syntax|Indentation|Tab)Error: \S|^\*\*\* Error compiling\b|\.(?:pyx|pxd):\d+:\d+: \S",
        needs=r'\.py", line \d|compileall',
    ),
    Rule("php", "build", Kind.ERROR, r"^(?:PHP )?Parse error: +\S"),
    Rule(
        "webpack", "build", Kind.ERROR, r"^ERROR in \S|^Module (?:not found: (?:Error: )?Can|build failed|parse failed)"
    ),
    Rule("esbuild", "build", Kind.ERROR, r"^[✘X] \[ERROR\] \S|\.[cm]?[jt]sx?:\d+:\d+: ERROR:"),
    Rule(
        "vite",
        "build",
        Kind.ERROR,
        r"^error during build:|^\[vite[\w:-]*\]:? (?:Rollup failed|Internal server error)|^(?:\[!\] )?RollupError:"
        r"|^\[!\] (?:\(plugin \S+\) )?\w*Error:",
    ),
    Rule("cmake", "build", Kind.ERROR, r"^CMake Error\b"),
    Rule("configure", "build", Kind.ERROR, r"^configure: error:"),
    Rule("meson", "build", Kind.ERROR, r"meson\.build:\d+:\d+: ERROR:"),
    Rule(
        "make",
        "build",
        Kind.ERROR,
        r"^\S*make(?:\[\d+\])?: \*\*\* No (?:rule to make|targets specified)|^\S*Makefile:\d+: \*\*\* \S"
        r"|^ninja: error:",
    ),
    Rule(
        "bazel", "build", Kind.ERROR, r"^ERROR: \S+(?:BUILD|BUILD\.bazel|\.bzl|WORKSPACE):\d+:\d+: (?!.*failed: \(Exit)"
    ),
    Rule(
        "sphinx",
        "build",
        Kind.ERROR,
        r"^Warning, treated as error:|^(?:Sphinx|Extension|Configuration|Theme) error(?: \(\S+\))?[:!]",
    ),
    Rule(
        "sphinx",
        "build",
        Kind.ERROR,
        r": (?:WARNING|ERROR|CRITICAL): \S|^WARNING: (?:autodoc|html_static_path|toctree)",
        needs=r"build finished with problems|warnings treated as errors",
    ),
    Rule("mkdocs", "build", Kind.ERROR, r"^(?:WARNING|ERROR) +- +\S", needs=r"in strict mode"),
    Rule(
        "docs",
        "build",
        Kind.ERROR,
        r"^Liquid Exception:|Docusaurus found broken links|^Error: error building site|^! LaTeX Error:"
        r"|^! Undefined control sequence",
    ),
    Rule(
        "compiler",
        "build",
        Kind.ERROR,
        r"^[\w./\\:-]+\.(?:zig|proto|dart|d|f90|F90|ml|sol|vala|nim|cr|thrift|ts|scss):\d+:\d+(?:: "
        r"| - )(?:[Ee]rror): \S",
    ),
    Rule(
        "tests",
        "test",
        Kind.VERDICT,
        r"Failed to execute goal \S*(?:surefire|failsafe)"
        r"|^Execution failed for task '\S*:(?!compile|process|\w*[lL]int)(?:test\w*|\w+Test)'"
        r"|^Errors while running CTest",
    ),
    Rule(
        "coverage",
        "test",
        Kind.VERDICT,
        r"^FAIL Required test coverage of|^Coverage failure: total of|coverage threshold for \w+ \(.*\) not met"
        r"|^ERROR: Coverage for \w+ .* does not meet|Coverage checks have not been met",
    ),
    Rule("linker", "build", Kind.VERDICT, r"^collect2(?:\.exe)?: error:|error: linker command failed"),
    Rule(
        "maven",
        "build",
        Kind.VERDICT,
        r"Failed to execute goal\b"
        r"|\[(?:ERROR|FATAL)\] +(?:Non-parseable POM|The build could not read|Some problems were encountered)",
    ),
    Rule(
        "gradle",
        "build",
        Kind.VERDICT,
        r"^Execution failed for task\b|^A problem occurred (?:evaluating|configuring)\b",
    ),
    Rule(
        "docker",
        "build",
        Kind.VERDICT,
        r"^(?:ERROR: )?(?:failed to build: )?failed to solve:"
        r"|^The command '/bin/(?:ba)?sh .* returned a non-zero code|^COPY failed:",
    ),
    Rule("xcodebuild", "build", Kind.VERDICT, r"^\*\* (?:BUILD|ARCHIVE) FAILED \*\*|^xcodebuild: error:"),
    Rule("cargo", "build", Kind.VERDICT, r"^error: failed to run custom build command|^error: could not compile\b"),
    Rule("webpack", "build", Kind.VERDICT, r"^Failed to compile\."),
    Rule("sbt", "build", Kind.VERDICT, r"^\[error\] .*Compilation failed"),
)

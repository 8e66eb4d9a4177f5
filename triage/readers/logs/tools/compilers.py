"""Compilers and build tools."""

from triage.readers.logs.tools.rules import RuleKind, rules_in

_ERRORS = r"""
msvc = : (?:fatal )?error (?:C|D|RC)\d{4}\b
    example = a.cpp(7,3): error C2065: 'x': undeclared identifier
linker = : (?:fatal )?error LNK\d+|: undefined reference to\b|: multiple definition of\b
    |^Undefined symbols for architecture
    |\bld(?:\.\w+|64\.lld)?(?:\.exe)?: (?:error: (?!ld returned)|cannot find |library .{0,60}not found
    |framework not found)
    example = a.c:(.text+0xa): undefined reference to `sum'
csc = \berror (?:CS|FS|BC)\d{4}\b
    example = Cart.cs(3,9): error CS1002: ; expected
msbuild = \berror (?:MSB(?!3073|6006|8066)|NETSDK)\d{4}\b
    example = MSBUILD : error MSB1009: Project file does not exist.
tsc = \berror TS\d{4,5}:|^TS\d{4,5}: \S|^Type error: \S
    example = a.ts(1,7): error TS2304: Cannot find name 'x'.
tsc = \berror NG\d{4}:|\(plugin \S+\) .{0,60}TS\d{4,5}:|^\[tsl\] ERROR in \S
    example = Error: src/app.html:1:1 - error NG8001: 'shop-cart' is not a known element:
tsd = ^[✖×] +\d+:\d+ +\S
    needs = \btsd\b|\.test-d\.tsx?|\.d\.ts
    example = index.test-d.ts:4:0
    example =   ✖  4:0  Expected an error, but found none.
type-tests = ^Error: \S
    needs = \btstyche\b|svelte-check found [1-9]
    example = Error: Cannot find name 'x'. (ts)
    example = svelte-check found 1 error and 0 warnings in 1 file
javac = \.java:\d+: error:
    |^(?:\[ERROR\] |Error: +)?(?!\[WARN|\[INFO|Warning|##)\S+\.java:\[\d+(?:,\d+)?\] (?!\(\w+\) \w+:|warning|\[)
    |^\d+\. ERROR in \S+\.java
    |^error: warnings found and -Werror
    example = A.java:1: error: cannot find symbol
kotlinc = ^e: \S+\.kts?:|^\[ERROR\] \S+\.kts?: ?\(?\d+
    example = e: file:///w/A.kt:3:5 Unresolved reference: x
scalac = ^\[(?:error|ERROR|Error)\] +\S+\.(?:scala|sbt|java):\d+:(?:\d+:)? \S|^\[error\] -- .{0,40}Error: \S+\.scala
    |\.scala:\d+: error:
    example = [error] /w/A.scala:4:7: not found: value x
groovyc = ^\S+\.(?:groovy|gradle): \d+: \S
    example = /w/A.groovy: 3: unable to resolve class Cart
swiftc = \.swift:\d+:\d+: error:|^(?:❌|\[x\]) +\S+\.(?:swift|mm?|h):\d+:\d+:
    example = /w/A.swift:2:1: error: cannot find 'x' in scope
xcodebuild = \.xcodeproj: error: \S
    example = /w/Shop.xcodeproj: error: Shop has two targets of one name
cc = \.(?:c|cc|cpp|cxx|c\+\+|C|h|hh|hpp|hxx|inl|ipp|tcc|inc|cu|cuh|mm?|S|s)(?::\d+(?::\d+)?
    |\(\d+(?:,\d+)?\)): (?:fatal )?error\b
    |^\S*(?:gcc|g\+\+|clang|clang\+\+|cc|c\+\+|cc1|cc1plus)(?:-\d+)?: (?:fatal )?error: (?!linker command)
    example = a.c:1:20: error: 'x' undeclared (first use in this function)
rustc = ^error\[E\d{4}\]:
    example = error[E0308]: mismatched types
rustc = ^error: (?!could not (?:compile|document)|aborting due|build failed|process didn|test failed|[Rr]ecipe )\S
    needs = could not compile|aborting due to|could not document
    example = error: expected item, found `5`
    example = error: could not compile `shop` (lib)
go = ^(?:vet: )?[\w./\\@:-]+\.go:\d+:\d+: (?!.*\(\w+\)$)\S
    |^[\w./-]+\.go:\d+: (?:undefined: |syntax error|cannot use |imported and not used|\S+ declared (?:and|but) not used)
    example = cart/sum.go:9:2: undefined: total
# Before 1.9 there was no column. A test's own logging has no folder.
go = ^[\w./@-]*/[\w.-]+\.go:\d+: \S
    needs = \n# [\w./-]+.*\n\S+\.go:\d+:[ ]
    example = # shop/cart
    example = cart/sum.go:9: total redeclared in this block
go = import cycle not allowed|build constraints exclude all Go files
    example = imports shop/cart: import cycle not allowed
aapt = \bAAPT: error: \S|Manifest merger failed
    example = ERROR: /w/res/a.xml:3: AAPT: error: resource color/red not found.
erlc = ^\S+\.[eh]rl:\d+:(?:\d+:)? (?!Warning)\S
    needs = compiling \S+ failed
    example = ===> Compiling src/a.erl failed
    example = src/a.erl:3:1: function f/0 undefined
clojure = ^Syntax error (?:compiling|reading source|macroexpanding)
    example = Syntax error compiling at (shop/cart.clj:3:1).
ruby = \.rb:\d+: syntax errors?(?:,| found)
    example = cart.rb:9: syntax error, unexpected end-of-input
ghc = \.l?hs:[\d:(),-]+: error\b
    example = src/Cart.hs:3:9: error: Variable not in scope: x
elixir = ^\*\* \((?:Compile|Syntax|TokenMissing)Error\)|^== Compilation error in file
    |^Compilation failed due to warnings
    example = == Compilation error in file lib/cart.ex ==
python = ^(?:Syntax|Indentation|Tab)Error: \S|^\*\*\* Error compiling\b|\.(?:pyx|pxd):\d+:\d+: \S
    needs = \.py", line \d|compileall
    example =   File "a.py", line 1
    example = SyntaxError: invalid syntax
php = ^(?:PHP )?Parse error: +\S
    example = PHP Parse error:  syntax error, unexpected end of file in a.php on line 9
webpack = ^ERROR in \S|^Module (?:not found: (?:Error: )?Can|build failed|parse failed)
    example = Module not found: Error: Can't resolve './cart' in '/w/src'
# Wrangler prints all its errors in this form, but gives a place only for those in the code.
esbuild = ^[✘X] \[ERROR\] \S|\.[cm]?[jt]sx?:\d+:\d+: ERROR:
    needs = :\d+:\d+:(?:\n| error)|could not resolve "
    example = ✘ [ERROR] Could not resolve "./cart"
vite = ^error during build:|^\[vite[\w:-]*\]:? (?:Rollup failed|Internal server error)|^(?:\[!\] )?RollupError:
    |^\[!\] (?:\(plugin \S+\) )?\w*Error:
    example = [vite]: Rollup failed to resolve import "./cart" from "/w/src/main.js".
cmake = ^CMake Error\b
    example = CMake Error at CMakeLists.txt:3 (add_library):
configure = ^configure: error:
    example = configure: error: no acceptable C compiler found in $PATH
meson = meson\.build:\d+:\d+: ERROR:
    example = meson.build:3:0: ERROR: Unknown variable "x".
make = ^\S*make(?:\[\d+\])?: \*\*\* No (?:rule to make|targets specified)|^\S*Makefile:\d+: \*\*\* \S|^ninja: error:
    example = make: *** No rule to make target 'dist'.  Stop.
bazel = ^ERROR: \S+(?:BUILD|BUILD\.bazel|\.bzl|WORKSPACE):\d+:\d+: (?!.*failed: \(Exit)
    example = ERROR: /w/BUILD:3:10: no such target '//lib:cart'
sphinx = ^Warning, treated as error:|^(?:Sphinx|Extension|Configuration|Theme) error(?: \(\S+\))?[:!]
    example = Warning, treated as error:
sphinx = : (?:WARNING|ERROR|CRITICAL): \S|^WARNING: (?:autodoc|html_static_path|toctree)
    needs = build finished with problems|warnings treated as errors
    example = index.rst:3: WARNING: undefined label: 'cart'
    example = build finished with problems, 1 warning.
mkdocs = ^(?:WARNING|ERROR) +- +\S
    needs = in strict mode
    example = WARNING -  Doc file 'a.md' contains a link 'b.md'
    example = Aborted with 1 warnings in strict mode!
docs = ^Liquid Exception:|Docusaurus found broken links|^Error: error building site|^! LaTeX Error:
    |^! Undefined control sequence
    example = ! LaTeX Error: File `cart.sty' not found.
compiler = ^[\w./\\:-]+\.(?:zig|proto|dart|d|f90|F90|ml|sol|vala|nim|cr|thrift|ts
    |scss):\d+:\d+(?:: | - )(?:[Ee]rror): \S
    example = src/main.zig:3:9: error: use of undeclared identifier 'x'
"""

_MISSING_LIBRARIES = r"""
cmake = ^CMake Error at \S*(?:FindPackageHandleStandardArgs|FindPkgConfig)\.cmake|^CMake Error at \S+ \(find_package\)
    example = CMake Error at CMakeLists.txt:3 (find_package):
configure = ^configure: error: .*(?i:not found|not met|(?:could not|cannot|unable to) find|is required|please install)
    example = configure: error: zlib not found
meson = meson\.build:\d+:\d+: ERROR: (?:Dependency|Program) .* not found
    example = meson.build:3:0: ERROR: Dependency "zlib" not found, tried pkgconfig
"""

_TEST_VERDICTS = r"""
tests = Failed to execute goal \S*(?:surefire|failsafe)
    |^Execution failed for task '\S*:(?!compile|process|\w*[lL]int)(?:test\w*|\w+Test)'|^Errors while running CTest
    example = Errors while running CTest
coverage = ^FAIL Required test coverage of|^Coverage failure: total of|coverage threshold for \w+ \(.*\) not met
    |^ERROR: Coverage for \w+ .* does not meet|Coverage checks have not been met
    example = Coverage failure: total of 81 is less than fail-under=90
"""

_VERDICTS = r"""
linker = ^collect2(?:\.exe)?: error:|error: linker command failed
    example = collect2: error: ld returned 1 exit status
maven = Failed to execute goal\b
    |\[(?:ERROR|FATAL)\] +(?:Non-parseable POM|The build could not read|Some problems were encountered)
    example = [ERROR] Failed to execute goal org.codehaus.mojo:exec-maven-plugin:3.1.0:exec
gradle = ^Execution failed for task\b|^A problem occurred (?:evaluating|configuring)\b
    example = Execution failed for task ':jar'.
docker = ^(?:ERROR: )?(?:failed to build: )?failed to solve:|^The command '/bin/(?:ba)?sh .* returned a non-zero code
    |^COPY failed:
    example = ERROR: failed to solve: process "/bin/sh -c ./pack" did not complete successfully: exit code: 2
xcodebuild = ^\*\* (?:BUILD|ARCHIVE) FAILED \*\*|^xcodebuild: error:
    example = ** BUILD FAILED **
cargo = ^error: failed to run custom build command|^error: could not compile\b
    example = error: failed to run custom build command for `cart-sys v0.1.0`
uv = ^× Failed to build `\S+ @ file:
    example = × Failed to build `shop @ file:///w`
webpack = ^Failed to compile\.
    example = Failed to compile.
sbt = ^\[error\] .*Compilation failed
    example = [error] (Compile / compileIncremental) Compilation failed
"""

RULES = (
    *rules_in(_MISSING_LIBRARIES, "dependency", RuleKind.ERROR),
    *rules_in(_ERRORS, "build", RuleKind.ERROR),
    *rules_in(_TEST_VERDICTS, "test", RuleKind.VERDICT),
    *rules_in(_VERDICTS, "build", RuleKind.VERDICT),
)

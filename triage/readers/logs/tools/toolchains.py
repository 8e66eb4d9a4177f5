"""Compilers, runtimes and other programs that are missing or have the wrong version."""

from triage.readers.logs.tools.rules import RuleKind, rules_in

_ERRORS = r"""
toolchain = ^The version '.*' with architecture '.*' was not found|^Version \S+ with arch \S+ not found
    |^Unable to find (?:Node|Go) version\b|^Could not find satisfied version for SemVer
    |^Error: Unknown version \S+ for \w*ruby|^Requested \S+ is not installed|^Unable to download \S+ archive
    |^A compatible \.NET SDK was not found|^You must install or update \.NET|^error: toolchain '.*' is not install
    example = ##[error]The version '3.1' with architecture 'x64' was not found for Ubuntu 24.04.
toolchain = ^ERROR\b.{0,80} v?\d[\d.]*+ or (?:greater|higher|newer|later) is required
    example = ERROR cartgen v2.1 or newer is required by this theme
javac = ^(?:error: |.{0,400}Fatal error compiling: (?:error: )?)invalid (?:source|target) release
    |error: release version \d+ not supported|\b(?:Source|Target) option \S+ is no longer supported
    |^(?:\[ERROR\] +)?class file has wrong version \d
    example = error: invalid source release: 25
toolchain = ^The JAVA_HOME environment variable is not defined correctly|^ERROR: JAVA_HOME is (?:not set|set to an)
    example = The JAVA_HOME environment variable is not defined correctly,
rustc = ^error: linker `\S+` not found|^= note: the `\S+` target may not be installed|^error\[E0554\]:
    |^= note: \S*ld: (?:error: unable to find library|cannot find) -l
    example = error: linker `arm-gcc` not found
cargo = ^this version of Cargo is older than
    example = this version of Cargo is older than the `2030` edition, and only supports `2015` and `2018` editions.
cc = : error: unrecognized command.line option .-std=
    example = g++: error: unrecognized command-line option '-std=c++29'
msbuild = \berror NETSDK1045:
    example = shop.csproj : error NETSDK1045: The current .NET SDK does not support targeting .NET 99.0.
node = ^node: bad option: |^Error \[ERR_UNKNOWN_BUILTIN_MODULE\]|^Error: \S+:digital envelope routines::unsupported
    example = Error [ERR_UNKNOWN_BUILTIN_MODULE]: No such built-in module: node:cart
toolchain = ^error This project's package\.json defines "packageManager"|^ERROR\s+This project is configured to use[ ]
    example = ERROR  This project is configured to use yarn
"""

_VERDICTS = r"""
program = : command not found$|: command not found: \S|^\S+: (?:line )?\d+: (?:exec: )?\S+: not found$
    |^\S*sh: \S+: not found$|^\S*make(?:\[\d+\])?: [\w.+-]+: (?:Command not found|No such file or directory)
    |^\S*env: \S+: No such file or directory|is not recognized as (?:an internal or external|(?:the|a) name of)
    |executable file not found in [$%]PATH|Unable to locate executable file: |\bspawn [\w.-]+ ENOENT
    |^error: no such (?:sub)?command: |^bundler: command not found|^xcrun: error: unable to find utility
    |Cannot run program \"[\w.-]+\".*error=2
    |InterpreterNotFound: |error while loading shared libraries: |^error: '\S+' is not installed for the toolchain
    |Executable doesn't exist at \S+ms-playwright
    |^git: '\S+' is not a git command|^error: could not execute process `.*` \(never executed\)
    |^Could not execute because the specified command or file was not found
    example = ./ci: line 3: tox: command not found
"""

RULES = (*rules_in(_ERRORS, "dependency", RuleKind.ERROR), *rules_in(_VERDICTS, "dependency", RuleKind.VERDICT))

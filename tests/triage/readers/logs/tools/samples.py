"""Outputs that the rules' own examples do not cover: other wordings, and lines that compete.

Each row is the tool, and output whose error is the line marked `»`.
"""

BUILD = [
    ("go", "# shop/cart\n»cart/sum.go:9: total redeclared\nFAIL\tshop/cart [build failed]\nok  \tshop/db\t0.1s"),
    ("cc", "a.c: In function 'main':\n»a.c:1:20: error: 'x' undeclared\nmake: *** [all] Error 1"),
    ("linker", "»l.c:(.text+0xa): undefined reference to `g'\ncollect2: error: ld returned 1 exit status"),
    ("rustc", "»error: expected item, found `}`\nerror: could not compile `shop` (lib)"),
    ("javac", "»    [javac] A.java:1: error: cannot find symbol\nBUILD FAILED"),
    ("javac", "[WARNING] /w/B.java:[2,1] old\n»[ERROR] /w/A.java:[1,24] cannot find symbol\n[INFO] BUILD FAILURE"),
    ("kotlinc", "»e: file:///w/A.kt:3:5 Unresolved reference: x\nExecution failed for task ':compileKotlin'."),
    ("scalac", "»[error] /w/A.scala:4:7: not found: value x\n[error] (Compile / compile) Compilation failed"),
    ("webpack", "Failed to compile.\n»Module not found: Error: Can't resolve './no' in '/w'"),
]
LINT = [
    ("policy", '»##[error]No release type found in pull request title "Fix".'),
    ("policy", "»Commit 1a2b3c is missing a Signed-off-by line"),
    ("policy", "»##[error]Label error. Requires exactly 1 of: major, minor."),
    ("black", "»would reformat a.py\n1 file would be reformatted."),
    ("pre-commit", "check yaml.......Passed\nfix end of files.......Failed\n- hook id: eof\n»Fixing a.md"),
    ("eslint", "/w/a.js\n  1:1  warning  Unused  no-unused-vars\n»  2:1  error  'foo' is not defined  no-undef"),
    ("prettier", "»[warn] a.js\n[warn] Code style issues found in the above file."),
    ("spotless", "Execution failed for task ':spotlessJavaCheck'.\n»> The following files had format violations:"),
    ("dart", "Analyzing shop...\n»warning - a.dart:1:8 - Unused import: 'dart:io'. - unused_import\n\n1 issue found."),
    ("phpstan", "  Line   A.php\n»  12     Undefined variable: $x\n [ERROR] Found 1 error"),
]
DEPENDENCY = [
    ("program", "»sh: 1: vite: not found"),
    ("program", "»/usr/bin/env: 'node': No such file or directory"),
    ("program", "»'cmake' is not recognized as an internal or external command,\noperable program or batch file."),
    ("program", "»The term 'nuget' is not recognized as a name of a cmdlet."),
    ("program", "»error: no such command: `nextest`"),
    ("toolchain", "»A compatible .NET SDK was not found."),
    ("cc", "Collecting zip\n»  z.c:1:10: fatal error: z.h: No such file\n  ERROR: Failed building wheel for zip"),
    ("webpack", "Failed to compile.\n»Module not found: Error: Can't resolve 'left-pad' in '/w'"),
    ("linker", "»/usr/bin/ld: cannot find -lcart\ncollect2: error: ld returned 1 exit status"),
    ("cmake", "CMake Error at CMakeLists.txt:1 (cmake_minimum_required):\n»  CMake 9.0 or higher is required."),
    ("composer", '»- Required package "shop/cart" is not present in the lock file.'),
    ("audit", "»3 vulnerabilities found\nSeverity: 3 high"),
    (
        "cargo",
        "error: failed to run custom build command for `a`\n»thread 'main' panicked at a.rs:1:1:\nlibrary z not found",
    ),
    ("conda", "»ResolvePackageNotFound:\n  - six=99"),
    ("npm", "npm error code ETARGET\n»npm error notarget No matching version found for prettier@99."),
    ("npm", "»npm ERR! ERESOLVE unable to resolve dependency tree\nadded 3 packages\nError: Cannot find module 'x'"),
    ("go-modules", "»main.go:4:2: missing go.sum entry for module providing package registry.example/x"),
    ("gradle", "Execution failed for task ':compileJava'.\n»   > Could not find org.shop:cart:99."),
]
INFRA = [
    ("network", "error: failed to download from `https://registry.example/a`\nCaused by:\n»  [35] SSL connect error"),
    ("network", "»  curl error 28 while downloading https://registry.example/p.json"),
    ("permission", "» ! [rejected]        main -> main (fetch first)\nerror: failed to push some refs to 'origin'"),
    ("permission", "»remote: error: GH013: Repository rule violations found for refs/heads/main."),
    ("memory", "»memory allocation of 8589934592 bytes failed"),
    ("timeout", "»No output has been received in the last 10m0s, this potentially indicates a stalled build."),
    ("timeout", "»##[error]Timeout of 60000ms hit"),
    ("runner", "»##[error]The runner has received a shutdown signal.\n##[error]The operation was canceled."),
    ("network", "»WARNING: Retrying after 'Connection timed out'\nERROR: No matching distribution found for six"),
    ("network", "»[ERROR] Could not resolve dependencies for a:b: status code: 502, reason phrase: Bad Gateway"),
    ("network", "»toomanyrequests: You have reached your pull rate limit."),
    ("disk", "»a.c:9:1: fatal error: error writing to a.s: No space left on device"),
    ("memory", "»c++: fatal error: Killed signal terminated program cc1plus"),
]
FAILING = [
    (failure_class, tool, output)
    for failure_class, rows in {"build": BUILD, "lint": LINT, "dependency": DEPENDENCY, "infra": INFRA}.items()
    for tool, output in rows
]
HARMLESS = [
    "a.c:3:1: warning: unused variable 'error' [-Wunused-variable]",
    "[WARNING] /w/A.java:[2,1] old() has been deprecated\n[INFO] BUILD SUCCESS",
    "/w/a.js\n  1:1  warning  Unused  no-unused-vars\n✖ 1 problem (0 errors, 1 warning)",
    "WARNING: Retrying after 'Connection timed out'\nSuccessfully installed six-1.16.0",
    "npm WARN ERESOLVE overriding peer dependency\nadded 12 packages",
    "index.rst:3: WARNING: undefined label: 'no'\nbuild succeeded, 1 warning.",
    "The docs are not up to date, so they will be rebuilt",
    "a.c:1:1: error: a probe\n..     [100%]\n2 passed in 0.01s",
    "Task stopped.\nThe operation was canceled.",
]

"""Package managers and audits."""

from functools import partial

from triage.readers.logs.tools.rules import LogRule, RuleKind

_error = partial(LogRule, "dependency", RuleKind.ERROR)
_verdict = partial(LogRule, "dependency", RuleKind.VERDICT)

RULES = (
    _error(
        "pip",
        r"^(?:ERROR: )?No matching distribution found for\b|^ERROR: Cannot install .* conflicting dependencies"
        r"|^ERROR: (?:Package '.*' requires a different Python|Could not open requirements file|Invalid requirement)"
        r"|THESE PACKAGES DO NOT MATCH THE HASHES|^ERROR: Could not install (?:packages|requirement)\b"
        r"|^ERROR: \S+ is not a supported wheel|^\S+ requires Python '.*' but the running Python is"
        r"|^pkg_resources\.(?:DistributionNotFound|\w*VersionConflict):"
        r"|^error: Could not find suitable distribution for",
        "ERROR: No matching distribution found for six==99",
    ),
    _error(
        "uv",
        r"No solution found when resolving|The lockfile at `uv\.lock` needs to be updated"
        r"|^(?:×|error:) Failed to (?:download|fetch|prepare distributions)\b"
        r"|^error: Distribution `.*` can't be installed",
        "× No solution found when resolving dependencies:",
    ),
    _error(
        "poetry",
        r"version solving failed|pyproject\.toml changed significantly since poetry\.lock"
        r"|^Unable to find installation candidates for\b",
        "Because shop depends on six (99) which doesn't match any versions, version solving failed.",
    ),
    _error(
        "pipenv",
        r"^Your Pipfile\.lock .*is out of date",
        "Your Pipfile.lock (1a2b3c) is out of date. Expected: (4d5e6f).",
    ),
    _error(
        "conda",
        r"^(?:No)?Packages?(?:Not)?FoundError:|^ResolvePackageNotFound:|^(?:LibMamba)?UnsatisfiableError:"
        r"|Could not solve for environment specs|^Encountered problems while solving:",
        "PackagesNotFoundError: The following packages are not available from current channels:",
    ),
    _error(
        "npm",
        r"^npm (?:ERR!|error) (?:ERESOLVE (?:unable|could not)|notarget No (?:matching|compatible)"
        r"|404 +(?:Not Found|'.*' is not in))"
        r"|^npm (?:ERR!|error) (?:`npm ci` can only|cipm can only|The `npm ci` command can only|notsup Unsupported"
        r"|peerinvalid Peer)"
        r"|^npm (?:ERR!|error) (?:engine Not compatible|.*integrity checksum failed|Invalid Version"
        r"|No compatible version found)",
        "npm error notarget No matching version found for prettier@99.",
    ),
    _error(
        "yarn",
        r"^error (?:Couldn't find (?:any versions|package)|Your lockfile needs|.*The engine \"\w+\" is incompatible)"
        r'|^error (?:An unexpected error occurred: "|Error: )?https?://|\bYN00(?:28|82|35|18|16): (?:│ )?\S',
        "error Your lockfile needs to be updated, but yarn was run with `--frozen-lockfile`.",
    ),
    _error(
        "pnpm",
        r"\bERR_PNPM_(?:OUTDATED_LOCKFILE|NO_MATCHING_VERSION|FETCH_\d+|META_FETCH_FAIL|PEER_DEP_ISSUES"
        r"|\w*LOCKFILE\w*|UNSUPPORTED_ENGINE)"
        r"|\bERR_PNPM_(?:TARBALL_INTEGRITY|BAD_PM_VERSION|WORKSPACE_PKG_NOT_FOUND|IGNORED_BUILDS)",
        "ERR_PNPM_NO_MATCHING_VERSION  No matching version found for prettier@99",
    ),
    _error(
        "bun",
        r"^error: lockfile had changes, but lockfile is frozen",
        "error: lockfile had changes, but lockfile is frozen",
    ),
    _error(
        "bundler",
        r"^Bundler could not find compatible versions"
        r"|^Could not find (?:gem '|compatible versions|\S+-\d\S* in (?:any of|locally))"
        r"|^Your bundle (?:is locked to|only supports platforms)"
        r"|\brequires (?:ruby|Ruby|rubygems|RubyGems) version [<>~=]"
        r"|^Your Ruby version is .* but your Gemfile specified|^You are trying to install in deployment mode"
        r"|^The (?:gemspecs for path gems|dependencies in your gemfile) changed"
        r"|^ERROR: +Could not find a valid gem\b|can't find gem bundler\b",
        "Could not find gem 'rake (= 99)' in locally installed gems.",
    ),
    _error(
        "cocoapods",
        r"^\[!\] (?:CocoaPods could not find compatible|Unable to (?:find a specification|satisfy the following))",
        "[!] Unable to find a specification for `Cart`",
    ),
    _error(
        "composer",
        r"Your requirements could not be resolved to an installable set"
        r"|Your lock file does not contain a compatible set"
        r"|^- (?:Root composer\.json requires|The requested (?:package|PHP extension))\b",
        "Your requirements could not be resolved to an installable set of packages.",
    ),
    _error(
        "cargo",
        r"^error: (?:failed to (?:select a version|get `|download|load source|fetch)|no matching (?:package"
        r"|version))"
        r"|^error: (?:the lock file .* needs to be updated|cannot update the lock file"
        r"|package `.*` cannot be built because)|^error: rustc [\d.]+ is not supported by",
        'error: failed to select a version for the requirement `log = "^99"`',
    ),
    _error(
        "go-modules",
        r"missing go\.sum entry|no required module provides package|^go: updates to go\.mod needed"
        r"|^go: .*(?:unknown revision|invalid version|no matching versions|requires go >=|: reading http"
        r'|: Get "?http)|^verifying \S+: checksum mismatch|: cannot find (?:package "|module providing)'
        r"|^package \S+: unrecognized import path",
        "go: updates to go.mod needed; to update it:",
    ),
    _error(
        "maven",
        r"^(?:\[(?:ERROR|FATAL)\]|Error:|Failed to execute).*Could not (?:resolve dependencies|find artifact"
        r"|collect dependencies)|^(?!\[WARN).*Non-resolvable (?:parent|import) POM"
        r"|^(?!\[WARN).*one of its dependencies could not be resolved|^Dependency convergence error for\b",
        "[ERROR] Failed to execute goal on project shop: Could not resolve dependencies for project a:shop:jar:1",
    ),
    _error(
        "gradle",
        r"^> Could not (?:resolve (?!all )|find )[\w.-]+:[\w.-]+|^> Could not (?:download|resolve all)\b"
        r"|^Plugin \[id: .*\] was not found|Dependency verification failed for\b",
        "> Could not find org.shop:cart:99.",
    ),
    _error(
        "sbt",
        r"^(?:\[error\] )?.{0,60}ResolveException: (?:unresolved dependency|Error downloading|download failed)",
        "[error] sbt.librarymanagement.ResolveException: Error downloading org.shop:cart_3:99",
    ),
    _error(
        "nuget",
        r"\berror NU\d{4}\b|^Unable to find version '.*' of package",
        "shop.csproj : error NU1101: Unable to find package Cart.",
    ),
    _error(
        "apt",
        r"^E: (?:Unable to (?:locate package|correct problems)|Package '.*' has no installation|Version '.*' for"
        r"|Failed to fetch)|^Failed to fetch https?://\S+\.deb\b"
        r"|^E: (?:The repository '.*' (?:does not have|is not signed|no longer has)|Couldn't find any package"
        r"|Unmet dependencies)",
        "E: Unable to locate package libcart-dev",
    ),
    _error(
        "system-packages",
        r"^ERROR: (?:unable to select packages|unsatisfiable constraints)"
        r"|^Error: (?:Unable to find a match|No available formula)|^error: target not found:",
        "Error: Unable to find a match: cart-devel",
    ),
    _error(
        "r",
        r"^ERROR: dependenc(?:y|ies) .* not available for package",
        "ERROR: dependency 'cart' is not available for package 'shop'",
    ),
    _error("pub", r"^pub get failed\b|^The current Dart SDK version is \d", "The current Dart SDK version is 2.19.0."),
    _error(
        "mix",
        r"^\*\* \(Mix\) (?:Hex dependency resolution|Can't continue due to errors on)",
        "** (Mix) Hex dependency resolution failed",
    ),
    _error(
        "cpan",
        r"^! (?:Installing \S+ failed|Couldn't find module or a distribution)",
        "! Couldn't find module or a distribution Shop::Cart",
    ),
    _error(
        "julia",
        r"Unsatisfiable requirements detected for package",
        "ERROR: Unsatisfiable requirements detected for package Cart [1a2b3c4d]:",
    ),
    _error(
        "swiftpm",
        r"error: (?:Dependencies could not be resolved|Could not resolve package)",
        "error: Dependencies could not be resolved because no versions of 'cart' match the requirement 9.0.0",
    ),
    _error(
        "conan",
        r"^ERROR: (?:Missing prebuilt package|Package '.*' not resolved)",
        "ERROR: Missing prebuilt package for 'zlib/1.3'",
    ),
    _error(
        "vcpkg", r"^error: building \S+:\S+ failed with: ", "error: building zlib:x64-linux failed with: BUILD_FAILED"
    ),
    _error(
        "cabal", r"^(?:Error: )?(?:cabal: )?Could not resolve dependencies:", "cabal: Could not resolve dependencies:"
    ),
    _error(
        "toolchain",
        r"^The version '.*' with architecture '.*' was not found|^Version \S+ with arch \S+ not found"
        r"|^Unable to find (?:Node|Go) version\b|^Could not find satisfied version for SemVer"
        r"|^Error: Unknown version \S+ for \w*ruby|^Requested \S+ is not installed|^Unable to download \S+ archive"
        r"|^A compatible \.NET SDK was not found|^You must install or update \.NET"
        r"|^error: toolchain '.*' is not install",
        "##[error]The version '3.1' with architecture 'x64' was not found for Ubuntu 24.04.",
    ),
    _error(
        "audit",
        r"^# npm audit report|=== npm audit security report ===|^Found [1-9]\d* known vulnerabilit"
        r"|^error: [1-9]\d* vulnerabilit(?:y|ies) found"
        r"|^error\[(?:vulnerability|unmaintained|unsound|yanked|banned)\]:|^Vulnerabilities found!"
        r"|^Vulnerability #\d+: GO-|^Found [1-9]\d* security vulnerability advisor"
        r"|Dependency review detected vulnerable packages"
        r"|dependencies were identified with (?:known )?vulnerabilities",
        "Found 2 known vulnerabilities in 1 package",
    ),
    _verdict(
        "pip",
        r"^(?:ERROR: )?Failed (?:building wheel for|to build installable wheels)\b"
        r"|^ERROR: Could not build wheels for\b|^error: (?:metadata-generation-failed|subprocess-exited-with-error)"
        r'|^(?:ERROR: )?Command "?.*(?:egg_info|setuptools).* failed with error code'
        r"|^ERROR: Command errored out with exit status|could not install deps\b",
        "ERROR: Failed building wheel for cart",
    ),
    _verdict(
        "program",
        r": command not found$|: command not found: \S|^\S+: (?:line )?\d+: (?:exec: )?\S+: not found$"
        r"|^\S*sh: \S+: not found$|^\S*make(?:\[\d+\])?: [\w.+-]+: (?:Command not found|No such file or directory)"
        r"|^\S*env: \S+: No such file or directory|is not recognized as (?:an internal or external|(?:the|a) name of)"
        r"|executable file not found in [$%]PATH|Unable to locate executable file: |\bspawn [\w.-]+ ENOENT"
        r"|^error: no such (?:sub)?command: |^bundler: command not found|^xcrun: error: unable to find utility"
        r"|Cannot run program \"[\w.-]+\".*error=2|InterpreterNotFound: |error while loading shared libraries: "
        r"|^error: '\S+' is not installed for the toolchain|Executable doesn't exist at \S+ms-playwright",
        "./ci: line 3: tox: command not found",
    ),
    _verdict("uv", r"^× Failed to build `", "× Failed to build `cart==1.0`"),
    _verdict("apt", r"^apt-get install failed", "apt-get install failed"),
    _verdict(
        "npm",
        r"^npm (?:ERR!|error) code (?:ERESOLVE|ETARGET|E404|EINTEGRITY|EBADENGINE|EBADPLATFORM|ENOTSUP|EPEERINVALID)"
        r"|\bgyp ERR! (?:build|configure) error|Failed at the \S+ (?:post|pre)?install script",
        "npm error code EBADPLATFORM",
    ),
    _verdict(
        "bundler",
        r"^An error occurred while installing \S+ \(|Failed to build gem native extension"
        r"|^ERROR: +Error installing \S",
        "An error occurred while installing pg (1.5.4), and Bundler cannot continue.",
    ),
)

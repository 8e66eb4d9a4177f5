"""Package managers and audits."""

from triage.readers.logs.tools.rules import Kind, Rule

RULES = (
    Rule(
        "pip",
        "dependency",
        Kind.ERROR,
        r"^(?:ERROR: )?No matching distribution found for\b|^ERROR: Cannot install .* conflicting dependencies"
        r"|^ERROR: (?:Package '.*' requires a different Python|Could not open requirements file|Invalid requirement)"
        r"|THESE PACKAGES DO NOT MATCH THE HASHES|^ERROR: Could not install (?:packages|requirement)\b"
        r"|^ERROR: \S+ is not a supported wheel|^\S+ requires Python '.*' but the running Python is"
        r"|^pkg_resources\.(?:DistributionNotFound|\w*VersionConflict):"
        r"|^error: Could not find suitable distribution for",
    ),
    Rule(
        "uv",
        "dependency",
        Kind.ERROR,
        r"No solution found when resolving|The lockfile at `uv\.lock` needs to be updated"
        r"|^(?:×|error:) Failed to (?:download|fetch|prepare distributions)\b"
        r"|^error: Distribution `.*` can't be installed",
    ),
    Rule(
        "poetry",
        "dependency",
        Kind.ERROR,
        r"version solving failed|pyproject\.toml changed significantly since poetry\.lock"
        r"|^Unable to find installation candidates for\b",
    ),
    Rule("pipenv", "dependency", Kind.ERROR, r"^Your Pipfile\.lock .*is out of date"),
    Rule(
        "conda",
        "dependency",
        Kind.ERROR,
        r"^(?:No)?Packages?(?:Not)?FoundError:|^ResolvePackageNotFound:|^(?:LibMamba)?UnsatisfiableError:"
        r"|Could not solve for environment specs|^Encountered problems while solving:",
    ),
    Rule(
        "npm",
        "dependency",
        Kind.ERROR,
        r"^npm (?:ERR!|error) (?:ERESOLVE (?:unable|could not)|notarget No (?:matching|compatible)"
        r"|404 +(?:Not Found|'.*' is not in))"
        r"|^npm (?:ERR!|error) (?:`npm ci` can only|cipm can only|The `npm ci` command can only|notsup Unsupported"
        r"|peerinvalid Peer)"
        r"|^npm (?:ERR!|error) (?:engine Not compatible|.*integrity checksum failed|Invalid Version"
        r"|No compatible version found)",
    ),
    Rule(
        "yarn",
        "dependency",
        Kind.ERROR,
        r"^error (?:Couldn't find (?:any versions|package)|Your lockfile needs|.*The engine \"\w+\" is incompatible)"
        r'|^error (?:An unexpected error occurred: "|Error: )?https?://|\bYN00(?:28|82|35|18|16): (?:│ )?\S',
    ),
    Rule(
        "pnpm",
        "dependency",
        Kind.ERROR,
        r"\bERR_PNPM_(?:OUTDATED_LOCKFILE|NO_MATCHING_VERSION|FETCH_\d+|META_FETCH_FAIL|PEER_DEP_ISSUES"
        r"|\w*LOCKFILE\w*|UNSUPPORTED_ENGINE)"
        r"|\bERR_PNPM_(?:TARBALL_INTEGRITY|BAD_PM_VERSION|WORKSPACE_PKG_NOT_FOUND|IGNORED_BUILDS)",
    ),
    Rule("bun", "dependency", Kind.ERROR, r"^error: lockfile had changes, but lockfile is frozen"),
    Rule(
        "bundler",
        "dependency",
        Kind.ERROR,
        r"^Bundler could not find compatible versions"
        r"|^Could not find (?:gem '|compatible versions|\S+-\d\S* in (?:any of|locally))"
        r"|^Your bundle (?:is locked to|only supports platforms)"
        r"|\brequires (?:ruby|Ruby|rubygems|RubyGems) version [<>~=]"
        r"|^Your Ruby version is .* but your Gemfile specified|^You are trying to install in deployment mode"
        r"|^The (?:gemspecs for path gems|dependencies in your gemfile) changed"
        r"|^ERROR: +Could not find a valid gem\b|can't find gem bundler\b",
    ),
    Rule(
        "cocoapods",
        "dependency",
        Kind.ERROR,
        r"^\[!\] (?:CocoaPods could not find compatible|Unable to (?:find a specification|satisfy the following))",
    ),
    Rule(
        "composer",
        "dependency",
        Kind.ERROR,
        r"Your requirements could not be resolved to an installable set"
        r"|Your lock file does not contain a compatible set"
        r"|^- (?:Root composer\.json requires|The requested (?:package|PHP extension))\b",
    ),
    Rule(
        "cargo",
        "dependency",
        Kind.ERROR,
        r"^error: (?:failed to (?:select a version|get `|download|load source|fetch)|no matching (?:package"
        r"|version))"
        r"|^error: (?:the lock file .* needs to be updated|cannot update the lock file"
        r"|package `.*` cannot be built because)|^error: rustc [\d.]+ is not supported by",
    ),
    Rule(
        "go-modules",
        "dependency",
        Kind.ERROR,
        r"missing go\.sum entry|no required module provides package|^go: updates to go\.mod needed"
        r"|^go: .*(?:unknown revision|invalid version|no matching versions|requires go >=|: reading http"
        r'|: Get "?http)|^verifying \S+: checksum mismatch|: cannot find (?:package "|module providing)'
        r"|^package \S+: unrecognized import path",
    ),
    Rule(
        "maven",
        "dependency",
        Kind.ERROR,
        r"^(?:\[(?:ERROR|FATAL)\]|Error:|Failed to execute).*Could not (?:resolve dependencies|find artifact"
        r"|collect dependencies)|^(?!\[WARN).*Non-resolvable (?:parent|import) POM"
        r"|^(?!\[WARN).*one of its dependencies could not be resolved|^Dependency convergence error for\b",
    ),
    Rule(
        "gradle",
        "dependency",
        Kind.ERROR,
        r"^> Could not (?:resolve (?!all )|find )[\w.-]+:[\w.-]+|^> Could not (?:download|resolve all)\b"
        r"|^Plugin \[id: .*\] was not found|Dependency verification failed for\b",
    ),
    Rule(
        "sbt",
        "dependency",
        Kind.ERROR,
        r"^(?:\[error\] )?.{0,60}ResolveException: (?:unresolved dependency|Error downloading|download failed)",
    ),
    Rule("nuget", "dependency", Kind.ERROR, r"\berror NU\d{4}\b|^Unable to find version '.*' of package"),
    Rule(
        "apt",
        "dependency",
        Kind.ERROR,
        r"^E: (?:Unable to (?:locate package|correct problems)|Package '.*' has no installation|Version '.*' for"
        r"|Failed to fetch)|^Failed to fetch https?://\S+\.deb\b"
        r"|^E: (?:The repository '.*' (?:does not have|is not signed|no longer has)|Couldn't find any package"
        r"|Unmet dependencies)",
    ),
    Rule(
        "system-packages",
        "dependency",
        Kind.ERROR,
        r"^ERROR: (?:unable to select packages|unsatisfiable constraints)"
        r"|^Error: (?:Unable to find a match|No available formula)|^error: target not found:",
    ),
    Rule("r", "dependency", Kind.ERROR, r"^ERROR: dependenc(?:y|ies) .* not available for package"),
    Rule("pub", "dependency", Kind.ERROR, r"^pub get failed\b|^The current Dart SDK version is \d"),
    Rule(
        "mix", "dependency", Kind.ERROR, r"^\*\* \(Mix\) (?:Hex dependency resolution|Can't continue due to errors on)"
    ),
    Rule("cpan", "dependency", Kind.ERROR, r"^! (?:Installing \S+ failed|Couldn't find module or a distribution)"),
    Rule("julia", "dependency", Kind.ERROR, r"Unsatisfiable requirements detected for package"),
    Rule(
        "swiftpm", "dependency", Kind.ERROR, r"error: (?:Dependencies could not be resolved|Could not resolve package)"
    ),
    Rule("conan", "dependency", Kind.ERROR, r"^ERROR: (?:Missing prebuilt package|Package '.*' not resolved)"),
    Rule("vcpkg", "dependency", Kind.ERROR, r"^error: building \S+:\S+ failed with: "),
    Rule("cabal", "dependency", Kind.ERROR, r"^(?:Error: )?(?:cabal: )?Could not resolve dependencies:"),
    Rule(
        "toolchain",
        "dependency",
        Kind.ERROR,
        r"^The version '.*' with architecture '.*' was not found|^Version \S+ with arch \S+ not found"
        r"|^Unable to find (?:Node|Go) version\b|^Could not find satisfied version for SemVer"
        r"|^Error: Unknown version \S+ for \w*ruby|^Requested \S+ is not installed|^Unable to download \S+ archive"
        r"|^A compatible \.NET SDK was not found|^You must install or update \.NET"
        r"|^error: toolchain '.*' is not install",
    ),
    Rule(
        "audit",
        "dependency",
        Kind.ERROR,
        r"^# npm audit report|=== npm audit security report ===|^Found [1-9]\d* known vulnerabilit"
        r"|^error: [1-9]\d* vulnerabilit(?:y|ies) found"
        r"|^error\[(?:vulnerability|unmaintained|unsound|yanked|banned)\]:|^Vulnerabilities found!"
        r"|^Vulnerability #\d+: GO-|^Found [1-9]\d* security vulnerability advisor"
        r"|Dependency review detected vulnerable packages"
        r"|dependencies were identified with (?:known )?vulnerabilities",
    ),
    Rule(
        "pip",
        "dependency",
        Kind.VERDICT,
        r"^(?:ERROR: )?Failed (?:building wheel for|to build installable wheels)\b"
        r"|^ERROR: Could not build wheels for\b|^error: (?:metadata-generation-failed|subprocess-exited-with-error)"
        r'|^(?:ERROR: )?Command "?.*(?:egg_info|setuptools).* failed with error code'
        r"|^ERROR: Command errored out with exit status|could not install deps\b",
    ),
    Rule(
        "program",
        "dependency",
        Kind.VERDICT,
        r": command not found$|: command not found: \S|^\S+: (?:line )?\d+: (?:exec: )?\S+: not found$"
        r"|^\S*sh: \S+: not found$|^\S*make(?:\[\d+\])?: [\w.+-]+: (?:Command not found|No such file or directory)"
        r"|^\S*env: \S+: No such file or directory|is not recognized as (?:an internal or external|(?:the|a) name of)"
        r"|executable file not found in [$%]PATH|Unable to locate executable file: |\bspawn [\w.-]+ ENOENT"
        r"|^error: no such (?:sub)?command: |^bundler: command not found|^xcrun: error: unable to find utility"
        r"|Cannot run program \"[\w.-]+\".*error=2|InterpreterNotFound: |error while loading shared libraries: "
        r"|^error: '\S+' is not installed for the toolchain|Executable doesn't exist at \S+ms-playwright",
    ),
    Rule("uv", "dependency", Kind.VERDICT, r"^× Failed to build `"),
    Rule("apt", "dependency", Kind.VERDICT, r"^apt-get install failed"),
    Rule(
        "npm",
        "dependency",
        Kind.VERDICT,
        r"^npm (?:ERR!|error) code (?:ERESOLVE|ETARGET|E404|EINTEGRITY|EBADENGINE|EBADPLATFORM|ENOTSUP|EPEERINVALID)"
        r"|\bgyp ERR! (?:build|configure) error|Failed at the \S+ (?:post|pre)?install script",
    ),
    Rule(
        "bundler",
        "dependency",
        Kind.VERDICT,
        r"^An error occurred while installing \S+ \(|Failed to build gem native extension"
        r"|^ERROR: +Error installing \S",
    ),
)

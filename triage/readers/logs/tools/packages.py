"""Package managers and audits."""

from triage.readers.logs.tools.rules import RuleKind, rules_in

_ERRORS = r"""
pip = ^(?:ERROR: )?No matching distribution found for\b|^ERROR: Cannot install .* conflicting dependencies
    |^ERROR: (?:Package '.*' requires a different Python|Could not open requirements file|Invalid requirement)
    |THESE PACKAGES DO NOT MATCH THE HASHES|^ERROR: Could not install (?:packages|requirement)\b
    |^ERROR: \S+ is not a supported wheel|^\S+ requires Python '.*' but the running Python is
    |^pkg_resources\.(?:DistributionNotFound|\w*VersionConflict):|^error: Could not find suitable distribution for
    example = ERROR: No matching distribution found for six==99
uv = No solution found when resolving|The lockfile at `uv\.lock` needs to be updated
    |^(?:×|error:) Failed to (?:download|fetch|prepare distributions)\b|^error: Distribution `.*` can't be installed
    example = × No solution found when resolving dependencies:
poetry = version solving failed|pyproject\.toml changed significantly since poetry\.lock
    |^Unable to find installation candidates for\b
    example = Because shop depends on six (99) which doesn't match any versions, version solving failed.
pipenv = ^Your Pipfile\.lock .*is out of date
    example = Your Pipfile.lock (1a2b3c) is out of date. Expected: (4d5e6f).
conda = ^(?:No)?Packages?(?:Not)?FoundError:|^ResolvePackageNotFound:|^(?:LibMamba)?UnsatisfiableError:
    |Could not solve for environment specs|^Encountered problems while solving:
    example = PackagesNotFoundError: The following packages are not available from current channels:
npm = ^npm (?:ERR!|error) (?:ERESOLVE (?:unable|could not)|notarget No (?:matching|compatible)
    |404 +(?:Not Found|'.*' is not in))
    |^npm (?:ERR!|error) (?:`npm ci` can only|cipm can only|The `npm ci` command can only|notsup Unsupported
    |peerinvalid Peer)
    |^npm (?:ERR!|error) (?:engine Not compatible|.*integrity checksum failed|Invalid Version
    |No compatible version found)
    example = npm error notarget No matching version found for prettier@99.
yarn = ^error (?:Couldn't find (?:any versions|package)|Your lockfile needs|.*The engine \"\w+\" is incompatible)
    |^error (?:An unexpected error occurred: "|Error: )?https?://|\bYN00(?:28|82|35|18|16): (?:│ )?\S
    example = error Your lockfile needs to be updated, but yarn was run with `--frozen-lockfile`.
pnpm = \bERR_PNPM_(?:OUTDATED_LOCKFILE|NO_MATCHING_VERSION|FETCH_\d+|META_FETCH_FAIL|PEER_DEP_ISSUES|\w*LOCKFILE\w*
    |UNSUPPORTED_ENGINE)|\bERR_PNPM_(?:TARBALL_INTEGRITY|BAD_PM_VERSION|WORKSPACE_PKG_NOT_FOUND|IGNORED_BUILDS)
    example = ERR_PNPM_NO_MATCHING_VERSION  No matching version found for prettier@99
bun = ^error: lockfile had changes, but lockfile is frozen
    example = error: lockfile had changes, but lockfile is frozen
bundler = ^Bundler could not find compatible versions
    |^Could not find (?:gem '|compatible versions|\S+-\d\S* in (?:any of|locally))
    |^Your bundle (?:is locked to|only supports platforms)|\brequires (?:ruby|Ruby|rubygems|RubyGems) version [<>~=]
    |(?:^|: )Your Ruby version is \S+ but your Gemfile specified|^You are trying to install in deployment mode
    |^The (?:gemspecs for path gems|dependencies in your gemfile) changed|^ERROR: +Could not find a valid gem\b
    |can't find gem bundler\b
    example = Could not find gem 'rake (= 99)' in locally installed gems.
cocoapods = ^\[!\] (?:CocoaPods could not find compatible|Unable to (?:find a specification|satisfy the following))
    example = [!] Unable to find a specification for `Cart`
composer = Your requirements could not be resolved to an installable set
    |Your lock file does not contain a compatible set
    |^- Required (?:\(in require-dev\) )?package .* in the lock file
    |^- (?:Root composer\.json requires|The requested (?:package|PHP extension))\b
    example = Your requirements could not be resolved to an installable set of packages.
cargo = ^error: (?:failed to (?:select a version|get `|download|load source|fetch)|no matching (?:package|version))
    |^error: (?:the lock file .* needs to be updated|cannot update the lock file|package `.*` cannot be built because)
    |^error: rustc [\d.]+ is not supported by
    example = error: failed to select a version for the requirement `log = "^99"`
go-modules = missing go\.sum entry|no required module provides package|^go: updates to go\.mod needed
    |^go: .*(?:unknown revision|invalid version|no matching versions|requires go >=|: reading http|: Get "?http)
    |^verifying \S+: checksum mismatch|: cannot find (?:package "|module providing)
    |^package \S+: unrecognized import path|: no matching versions for query|^diff current/go\.(?:mod|sum) tidy/
    example = go: updates to go.mod needed; to update it:
maven = ^(?:\[(?:ERROR|FATAL)\]|Error:|Failed to execute).*Could not (?:resolve dependencies|find artifact
    |collect dependencies)|^(?!\[WARN).*Non-resolvable (?:parent|import) POM
    |^(?!\[WARN).*one of its dependencies could not be resolved|^Dependency convergence error for\b
    example = [ERROR] Failed to execute goal on project shop: Could not resolve dependencies for project a:shop:jar:1
gradle = ^> Could not (?:resolve (?!all )|find )[\w.-]+:[\w.-]+|^> Could not (?:download|resolve all)\b
    |^Plugin \[id: .*\] was not found|Dependency verification failed for\b
    example = > Could not find org.shop:cart:99.
sbt = ^(?:\[error\] )?.{0,60}ResolveException: (?:unresolved dependency|Error downloading|download failed)
    example = [error] sbt.librarymanagement.ResolveException: Error downloading org.shop:cart_3:99
nuget = \berror NU\d{4}\b|^Unable to find version '.*' of package
    example = shop.csproj : error NU1101: Unable to find package Cart.
apt = ^E: (?:Unable to (?:locate package|correct problems)|Package '.*' has no installation|Version '.*' for
    |Failed to fetch)|^Failed to fetch https?://\S+\.deb\b
    |^E: (?:The repository '.*' (?:does not have|is not signed|no longer has)|Couldn't find any package
    |Unmet dependencies)
    example = E: Unable to locate package libcart-dev
system-packages = ^ERROR: (?:unable to select packages|unsatisfiable constraints)
    |^Error: (?:Unable to find a match|No available formula)|^error: target not found:
    example = Error: Unable to find a match: cart-devel
r = ^ERROR: dependenc(?:y|ies) .* not available for package
    example = ERROR: dependency 'cart' is not available for package 'shop'
pub = ^pub get failed\b|^The current Dart SDK version is \d
    example = The current Dart SDK version is 2.19.0.
mix = ^\*\* \(Mix\) (?:Hex dependency resolution|Can't continue due to errors on)
    example = ** (Mix) Hex dependency resolution failed
cpan = ^! (?:Installing \S+ failed|Couldn't find module or a distribution)
    example = ! Couldn't find module or a distribution Shop::Cart
julia = Unsatisfiable requirements detected for package
    example = ERROR: Unsatisfiable requirements detected for package Cart [1a2b3c4d]:
swiftpm = error: (?:Dependencies could not be resolved|Could not resolve package)
    example = error: Dependencies could not be resolved because no versions of 'cart' match the requirement 9.0.0
conan = ^ERROR: (?:Missing prebuilt package|Package '.*' not resolved)
    example = ERROR: Missing prebuilt package for 'zlib/1.3'
vcpkg = ^error: building \S+:\S+ failed with:[ ]
    example = error: building zlib:x64-linux failed with: BUILD_FAILED
cabal = ^(?:Error: )?(?:cabal: )?Could not resolve dependencies:
    example = cabal: Could not resolve dependencies:
audit = ^# npm audit report|=== npm audit security report ===|^Found [1-9]\d* known vulnerabilit
    |^error: [1-9]\d* vulnerabilit(?:y|ies) found|^error\[(?:vulnerability|unmaintained|unsound|yanked|banned)\]:
    |^Vulnerabilities found!|^Vulnerability #\d+: GO-|^Found [1-9]\d* security vulnerability advisor
    |Dependency review detected vulnerable packages|dependencies were identified with (?:known )?vulnerabilities
    |^[1-9]\d* vulnerabilities found
    example = Found 2 known vulnerabilities in 1 package
"""

_VERDICTS = r"""
pip = ^(?:ERROR: )?Failed (?:building wheel for|to build installable wheels)\b|^ERROR: Could not build wheels for\b
    |^error: (?:metadata-generation-failed|subprocess-exited-with-error)
    |^(?:ERROR: )?Command "?.*(?:egg_info|setuptools).* failed with error code
    |^ERROR: Command errored out with exit status|could not install deps\b
    example = ERROR: Failed building wheel for cart
uv = ^× Failed to build `(?!\S+ @ file:)
    example = × Failed to build `cart==1.0`
apt = ^apt-get install failed
    example = apt-get install failed
npm = ^npm (?:ERR!|error) code (?:ERESOLVE|ETARGET|E404|EINTEGRITY|EBADENGINE|EBADPLATFORM|ENOTSUP|EPEERINVALID
    |EBADDEVENGINES|EUNSUPPORTEDPROTOCOL)
    |\bgyp ERR! (?:build|configure) error|Failed at the \S+ (?:post|pre)?install script
    example = npm error code EBADPLATFORM
bundler = ^An error occurred while installing \S+ \(|Failed to build gem native extension|^ERROR: +Error installing \S
    example = An error occurred while installing pg (1.5.4), and Bundler cannot continue.
"""

RULES = (*rules_in(_ERRORS, "dependency", RuleKind.ERROR), *rules_in(_VERDICTS, "dependency", RuleKind.VERDICT))

"""Tell a file's role and language from its path."""

import re
from pathlib import PurePosixPath

_SUFFIXES = {
    "javascript": "js jsx mjs cjs ts tsx mts cts vue svelte", "python": "py pyi pyx", "ruby": "rb", "rust": "rs",
    "bash": "sh bash bats", "perl": "pl t", "elixir": "ex exs", "r": "r", "java": "java", "kotlin": "kt", "php": "php",
    "scala": "scala", "groovy": "groovy", "csharp": "cs", "fsharp": "fs", "swift": "swift", "dart": "dart",
    "lua": "lua", "zig": "zig", "haskell": "hs", "clojure": "clj", "erlang": "erl", "julia": "jl",
    # The C lexers can stall inside one token, where no time limit reaches. Go has the same strings and comments.
    "go": "go c h cc cpp cxx hpp m",
}  # fmt: skip
LANGUAGES = {f".{ending}": language for language, endings in _SUFFIXES.items() for ending in endings.split()}
"""The suffixes that count as code, each with the name of its pygments lexer."""

_TEST_NAME = re.compile(
    r"test_.*\.\w+|.*[_-](?:test|tests|unittest)\.\w+|.*[_-]spec\.(?:rb|lua|[jt]sx?)"
    r"|.*\.(?:test|spec|e2e|cy|test-d)\.\w+|tests?\.\w+"
    r"|test-.*\.[cm]?[jt]s|\w*[a-z0-9](?:Tests?|TestCase|Spec|IT)\.(?:java|kt|scala|groovy|cs|fs|php|swift|m)"
    r"|Test[A-Z]\w*\.(?:java|kt)|.*\.(?:bats|t)"
)
_TEST_FOLDER = re.compile(
    r"tests?|__tests__|__mocks__|__fixtures__|__snapshots__|test[_-]?(?:data|suite|cases|utils|helpers|fixtures)"
    r"|(?:unit|integration|functional|e2e|android)[_-]?tests?|.*\.(?:unit|integration)?tests?|e2e|cypress",
    re.I,
)
_DATA_FOLDERS = frozenset({"fixtures", "snapshots", "golden", "goldens", "cassettes"})
_ROOT_TEST_FOLDERS = frozenset({"spec", "specs", "testing", "t"})
_SNAPSHOT = re.compile(r".*(?:\.(?:snap|ambr|golden|snapshot)|\.(?:approved|verified)\.\w+)|(?:.*/)?_*snapshots_*/.*")
_RUNNER_FILE = re.compile(
    r"(?:.*/)?(?:conftest\.py|\.?pytest\.(?:ini|toml)|(?:site|user)customize(?:\.py|/.*)|[^/]*\.pth|noxfile\.py"
    r"|[^/]*\.(?:dist|egg)-info/entry_points\.txt|\.coveragerc|run_?tests?\.(?:py|sh)|[^/]*\.py[co]"
    r"|(?:jest|vitest|karma|playwright|cypress|ava|wdio|babel)[.-](?:[\w-]+\.)*(?:config|conf|setup|workspace)\.[\w.]+"
    r"|(?:setup-?(?:tests?|jest|vitest)|(?:tests?|global)[.-]?setup)\.[cm]?[jt]sx?|__mocks__/.*|node_modules/.*"
    r"|\.(?:mocharc|nycrc|c8rc|taprc|babelrc|swcrc)[\w.]*|mocha\.opts|\.cargo/config(?:\.toml)?|nextest\.toml"
    r"|\.rspec|(?:spec|rails|test)_helper\.(?:rb|exs)|phpunit\.xml[\w.]*|junit-platform\.properties|testng\.xml"
    r"|[^/]*\.runsettings|\.?ruff\.toml|\.flake8|\.?pylintrc|\.?mypy\.ini|pyrightconfig\.json"
    r"|\.eslint(?:rc|ignore)[\w.]*"
    r"|eslint\.config\.\w+|\.prettier(?:rc|ignore)[\w.]*|biome\.jsonc?|\.golangci\.\w+|\.?(?:clippy|rustfmt)\.toml"
    r"|\.rubocop[\w.]*\.yml|\.importlinter|tox\.toml|rakefile|taskfile\.ya?ml|\.isort\.cfg|\.pydocstyle[\w.]*"
    r"|(?:ty|pyrefly|[._]?typos)\.toml|\.codespellrc|(?:prettier|stylelint|xo)\.config\.\w+|\.?(?:dprint|knip)\.jsonc?"
    r"|\.(?:stylelint|markdownlint|oxlint|yamllint|clang-format|clang-tidy|shellcheckrc|standard)[\w.-]*"
    r"|staticcheck\.conf|checkstyle[\w-]*\.xml)",
    re.I,
)
_READ_BY_LINTERS = (".gitignore", ".ignore", ".editorconfig")
_LOCK_FILE = re.compile(
    r".*\.lock(?:b|file)?|.*[.-]lock\.(?:json|ya?ml|hcl)|npm-shrinkwrap\.json|go(?:\.work)?\.sum|pylock[\w.]*\.toml"
    r"|package\.resolved|(?:requirements|constraints)[\w.-]*\.txt",
    re.I,
)


def suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def is_code(path: str) -> bool:
    return suffix(path) in LANGUAGES


def is_test_file(path: str) -> bool:
    """Tell whether it is named as runners expect a file of tests to be."""
    if suffix(path) in (".go", ".rs"):
        return path.endswith(("_test.go", "_test.rs", "_tests.rs", "/tests.rs")) or "/tests/" in f"/{path}"
    return (
        is_code(path) and "/src/main/" not in f"/{path}" and _TEST_NAME.fullmatch(PurePosixPath(path).name) is not None
    )


def belongs_to_tests(path: str) -> bool:
    """Tell whether it is a test, or a test's helper, fixture, data or snapshot."""
    folders = path.split("/")[:-1]
    return (
        is_test_file(path)
        or is_snapshot(path)
        or any(_TEST_FOLDER.fullmatch(folder) for folder in folders)
        or (not is_code(path) and not _DATA_FOLDERS.isdisjoint(folders))
        or not _ROOT_TEST_FOLDERS.isdisjoint(folders[:1])
        or suffix(path) == ".feature"
    )


def is_snapshot(path: str) -> bool:
    return _SNAPSHOT.fullmatch(path) is not None and (not is_code(path) or "__snapshots__" in path)


def is_runner_file(path: str) -> bool:
    """Tell whether a test runner or a linter loads it automatically."""
    return _RUNNER_FILE.fullmatch(path) is not None


def is_read_by_linters(path: str) -> bool:
    """Tell whether it can hide a file from a linter or set a formatter's style, though tests do not read it."""
    return PurePosixPath(path).name in _READ_BY_LINTERS


def is_lock_file(path: str) -> bool:
    return _LOCK_FILE.fullmatch(PurePosixPath(path).name) is not None

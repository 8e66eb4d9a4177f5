"""The actions that are themselves a check, each with the command that it runs."""

import posixpath
import re
import shlex
from dataclasses import replace

from lanes.replay.toolchains.request import ToolRequest
from lanes.replay.workflow.actions.plan import ActionPlan, Call, Planner
from lanes.replay.workflow.actions.programs import from_crates, from_go, from_npm, from_pypi
from lanes.replay.workflow.actions.version_files import required_version, version_in
from lanes.replay.workflow.contexts import EVENT


def _check(install: str, *command: str, folder: str = "") -> ActionPlan:
    return ActionPlan(install=install, script=shlex.join(command), working_directory=folder)


def _pre_commit(call: Call) -> ActionPlan:
    arguments = call.words("extra_args", "--all-files")
    return _check(from_pypi("pre-commit"), "pre-commit", "run", "--show-diff-on-failure", *arguments)


def _prek(call: Call) -> ActionPlan:
    install = from_pypi("prek", call.get("prek-version"))
    if call.is_on("install-only"):
        return ActionPlan(script=install)
    arguments = call.words("extra_args") or call.words("extra-args", "--all-files")
    return _check(install, "prek", "run", "--show-diff-on-failure", *arguments, folder=call.get("working-directory"))


def _ruff(call: Call) -> ActionPlan:
    version = call.get("version") or required_version(call, "ruff", call.get("version-file", "pyproject.toml"))
    return _check(from_pypi("ruff", version), "ruff", *call.words("args", "check"), *call.words("src"))


def _black(call: Call) -> ActionPlan:
    required = required_version(call, "black", "pyproject.toml") if call.is_on("use_pyproject") else ""
    package = "black[jupyter]" if call.is_on("jupyter") else "black"
    install = from_pypi(package, call.get("version") or required or call.version, "black")
    return _check(install, "black", *call.words("options", "--check --diff"), *call.words("src", "."))


def _isort(call: Call) -> ActionPlan:
    install = from_pypi("isort", call.get("isort-version") or call.get("isortversion"))
    paths = call.words("sort-paths") or call.words("sortpaths", ".")
    return _check(install, "isort", *call.words("configuration", "--check-only --diff"), *paths)


def _pyright(call: Call) -> ActionPlan:
    if call.get("pylance-version"):
        return ActionPlan(needs=("the Pyright of a release of Pylance",))
    names = ("python-platform", "python-version", "python-path", "typeshed-path", "venv-path", "project", "level")
    options = call.options(**{name: f"--{name.replace('-', '')}" for name in (*names, "verify-types")})
    switches = ("warnings", "ignore-external", "skip-unannotated")
    options += [f"--{name.replace('-', '')}" for name in switches if call.is_on(name)]
    install = "" if call.get("version") == "PATH" else from_npm("pyright", call.get("version"))
    return _check(install, "pyright", *options, *call.words("extra-args"), folder=call.get("working-directory"))


def _python_package(call: Call) -> ActionPlan:
    """Build into the action's own folder, which later steps may name, and check the result."""
    dist = "/tmp/baipp/dist"
    installs = (from_pypi("build", program="pyproject-build"), from_pypi("check-wheel-contents"), from_pypi("twine"))
    only = " --sdist" if call.is_on("skip-wheel") else " --wheel" if call.is_on("skip-sdist") else ""
    wheel_check = [] if call.is_on("skip-wheel") else [f"check-wheel-contents {dist}/*.whl"]
    lines = [f"pyproject-build{only} --outdir {dist}", *wheel_check, f"twine check --strict {dist}/*"]
    return ActionPlan(
        install="\n".join(installs),
        script="\n".join(lines),
        working_directory=call.get("path"),
        outputs={"dist": dist},
        needs=("to publish an attestation",) if call.is_on("attest-build-provenance-github") else (),
    )


def _codespell(call: Call) -> ActionPlan:
    switches = [f"--{name.replace('_', '-')}" for name in ("check_filenames", "check_hidden") if call.get(name)]
    options = call.options(
        config="--config",
        builtin="--builtin",
        exclude_file="--exclude-file",
        ignore_words_file="--ignore-words",
        ignore_words_list="--ignore-words-list",
        uri_ignore_words_list="--uri-ignore-words-list",
    )
    skip = f"--skip={call.get('skip', './.git')}"
    return _check(from_pypi("codespell"), "codespell", *switches, skip, *options, *call.words("path"))


def _typos(call: Call) -> ActionPlan:
    options = [*call.options(config="--config"), *(["--isolated"] if call.is_on("isolated") else [])]
    return _check(from_pypi("typos", call.version), "typos", *options, *call.words("files", "."))


def _yamllint(call: Call) -> ActionPlan:
    """Two actions run it. One puts `yamllint_` before each input's name."""
    call = replace(call, inputs={name.removeprefix("yamllint_"): value for name, value in call.inputs.items()})
    options = call.options(config_file="-c", config_filepath="-c", config_data="-d", config_datapath="-d", format="-f")
    strict = ["--strict"] if call.is_on("strict") else []
    return _check(from_pypi("yamllint"), "yamllint", *options, *strict, *call.words("file_or_dir", "."))


def _zizmor(call: Call) -> ActionPlan:
    """Its online audits need a token, and are left out."""
    names = {name: f"--{name}" for name in ("persona", "min-severity", "min-confidence", "config")}
    install = from_pypi("zizmor", call.get("version"))
    return _check(install, "zizmor", "--offline", *call.options(**names), "--", *call.words("inputs", "."))


def _markdownlint(call: Call) -> ActionPlan:
    globs = call.get("globs", "*.{md,markdown}").split(call.inputs.get("separator") or "\n")
    options = call.options(config="--config")
    return _check(from_npm("markdownlint-cli2"), "markdownlint-cli2", *options, *filter(None, map(str.strip, globs)))


def _golangci_lint(call: Call) -> ActionPlan:
    folder = call.get("working-directory")
    file = posixpath.join(folder, call.get("version-file")) if call.get("version-file") else ""
    version = call.get("version") or version_in(call, "golangci-lint", file) or "latest"
    # The action's own major version decides between 1 and 2, and so does a config that only one of them reads.
    config = next(filter(None, (call.read(folder, f".golangci.{kind}") for kind in ("yml", "yaml", "toml"))), None)
    suits_first = not re.search(r"(?m)^version\b", config) if config else bool(re.match(r"v[1-6]\b", call.ref))
    is_first = suits_first if version == "latest" else version.lstrip("v").startswith("1")
    install = from_go(f"github.com/golangci/golangci-lint{'' if is_first else '/v2'}/cmd/golangci-lint", version)
    if call.is_on("install-only"):
        return ActionPlan(script=install)
    plan = _check(install, "golangci-lint", "run", *call.words("args"), folder=folder)
    return replace(plan, needs=(EVENT,) if call.is_on("only-new-issues") else ())


def _staticcheck(call: Call) -> ActionPlan:
    install = from_go("honnef.co/go/tools/cmd/staticcheck", call.get("version"))
    options = call.options(**{"checks": "-checks", "build-tags": "-tags", "min-go-version": "-go"})
    return _check(install, "staticcheck", *options, "./...", folder=call.get("working-directory"))


def _govulncheck(call: Call) -> ActionPlan:
    version = version_in(call, "go", call.get("go-version-file")) or call.get("go-version-input", "stable")
    install = from_go("golang.org/x/vuln/cmd/govulncheck")
    plan = _check(install, "govulncheck", *call.words("go-package", "./..."), folder=call.get("work-dir"))
    return replace(plan, tools=(ToolRequest("go", version),))


def _cargo(call: Call, subcommand: str = "") -> ActionPlan:
    toolchain = [f"+{call.get('toolchain').lstrip('+')}"] if call.get("toolchain") else []
    program = "cross" if call.is_on("use-cross") else "cargo"
    return _check("", program, *toolchain, *call.words("command", subcommand), *call.words("args"))


def _rustfmt(call: Call) -> ActionPlan:
    return _check("", "cargo", "fmt", "--all", "--check", *call.options(**{"manifest-path": "--manifest-path"}))


def _cargo_deny(call: Call) -> ActionPlan:
    options = [*call.options(**{"manifest-path": "--manifest-path"}), *call.words("arguments", "--all-features")]
    command = [*call.words("command", "check"), *call.words("command-arguments")]
    return _check(from_crates("cargo-deny"), "cargo", "deny", *options, *command)


def _cargo_audit(call: Call) -> ActionPlan:
    ignored = [f"--ignore={name}" for name in call.get("ignore").replace(",", " ").split()]
    return _check(from_crates("cargo-audit"), "cargo", "audit", *ignored, folder=call.get("working-directory"))


def _cargo_machete(call: Call) -> ActionPlan:
    return _check(from_crates("cargo-machete", call.version), "cargo", "machete", *call.words("args"))


def _cffconvert(call: Call) -> ActionPlan:
    if not call.get("args"):
        return ActionPlan(needs=("the checks of cffconvert's first action",))
    return _check(from_pypi("cffconvert"), "cffconvert", *call.words("args"))


def _xvfb(call: Call) -> ActionPlan:
    """Each line of its input is a command."""
    start = ["xvfb-run", "--auto-servernum", *call.options(options="--server-args")]
    lines = (shlex.join([*start, "sh", "-c", line]) for line in call.get("run").splitlines() if line.strip())
    script = "\n".join(["sudo apt-get install --yes xvfb", *lines])
    return ActionPlan(script=script, working_directory=call.get("working-directory"))


def _gradle(call: Call) -> ActionPlan:
    """Without `arguments`, it only sets up a cache."""
    arguments = call.words("arguments")
    return _check("", "./gradlew", *arguments, folder=call.get("build-root-directory")) if arguments else ActionPlan()


def _retry(call: Call) -> ActionPlan:
    """Its input is a script, and a replay tries it once."""
    return ActionPlan(script=call.get("command"))


CHECKS: dict[str, Planner] = {
    "pre-commit/action": _pre_commit,
    "tox-dev/action-pre-commit-uv": _pre_commit,
    "j178/prek-action": _prek,
    "astral-sh/ruff-action": _ruff,
    "chartboost/ruff-action": _ruff,
    "psf/black": _black,
    "isort/isort-action": _isort,
    "jakebailey/pyright-action": _pyright,
    "hynek/build-and-inspect-python-package": _python_package,
    "citation-file-format/cffconvert-github-action": _cffconvert,
    "codespell-project/actions-codespell": _codespell,
    "crate-ci/typos": _typos,
    "ibiqlik/action-yamllint": _yamllint,
    "karancode/yamllint-github-action": _yamllint,
    "zizmorcore/zizmor-action": _zizmor,
    "davidanson/markdownlint-cli2-action": _markdownlint,
    "golangci/golangci-lint-action": _golangci_lint,
    "dominikh/staticcheck-action": _staticcheck,
    "golang/govulncheck-action": _govulncheck,
    "actions-rs/cargo": _cargo,
    "actions-rs/clippy-check": lambda call: _cargo(call, "clippy"),
    "actions-rust-lang/rustfmt": _rustfmt,
    "embarkstudios/cargo-deny-action": _cargo_deny,
    "actions-rs/audit-check": _cargo_audit,
    "rustsec/audit-check": _cargo_audit,
    "bnjbvr/cargo-machete": _cargo_machete,
    "coactions/setup-xvfb": _xvfb,
    "gabrielbb/xvfb-action": _xvfb,
    "gradle/gradle-build-action": _gradle,
    "nick-fields/retry": _retry,
    "nick-invision/retry": _retry,
}

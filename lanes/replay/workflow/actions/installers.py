"""The actions that install a program, or a project's dependencies."""

import posixpath
import re
import shlex
from dataclasses import replace

from lanes.replay.workflow.actions.plan import ActionPlan, Call, Planner
from lanes.replay.workflow.actions.programs import from_crates, from_go, from_npm, from_pypi
from lanes.replay.workflow.actions.setup import SETUPS

_CRATES_BY_PROGRAM = {
    "nextest": "cargo-nextest",
    "typos": "typos-cli",
    "taplo": "taplo-cli",
    "wasm-bindgen": "wasm-bindgen-cli",
    **{name: name for name in ("just", "mdbook", "grcov", "wasm-pack", "cross", "zizmor")},
}


def _poetry(call: Call) -> ActionPlan:
    lines = [from_pypi("poetry", call.get("version") or call.get("poetry-version"))]
    for name in ("create", "in-project", "path"):
        if value := call.get(f"virtualenvs-{name}"):
            lines.append(shlex.join(["poetry", "config", f"virtualenvs.{name}", value]))
    if plugins := call.words("plugins") or call.words("poetry-plugins"):
        lines.append(shlex.join(["poetry", "self", "add", *plugins]))
    return ActionPlan(script="\n".join(lines))


def _poetry_with_venv(call: Call) -> ActionPlan:
    return replace(_poetry(call), env={"VENV": ".venv/bin/activate"})


def _pdm(call: Call) -> ActionPlan:
    return replace(SETUPS["actions/setup-python"](call), script=from_pypi("pdm", call.get("version")))


def _crates(wanted: list[str], *, only_known: bool = False) -> ActionPlan:
    """Plan to build each `name@version`. With `only_known`, a name may be a program that is not written in Rust."""
    lines, needs = [], []
    for name, _, version in (each.partition("@") for each in wanted):
        if name.startswith("cargo-") or name in _CRATES_BY_PROGRAM or not only_known:
            lines.append(from_crates(_CRATES_BY_PROGRAM.get(name, name), version))
        else:
            needs.append(f"the program {name}")
    return ActionPlan(script="\n".join(lines), needs=tuple(needs))


def _install_action(call: Call) -> ActionPlan:
    """Without `tool`, the branch after the `@` names it."""
    return _crates(call.get("tool", call.ref).replace(",", " ").split(), only_known=True)


def _cargo_install(call: Call) -> ActionPlan:
    plan = _crates([f"{call.get('crate', call.ref)}@{call.get('version')}"])
    return replace(plan, needs=("a crate from a git repository",)) if call.get("git") else plan


def _npm_install(call: Call) -> ActionPlan:
    folder = call.get("working-directory")
    by_lock_file = {"yarn.lock": "yarn --frozen-lockfile", "package-lock.json": "npm ci"}
    locked = (command for name, command in by_lock_file.items() if call.read(posixpath.join(folder, name)) is not None)
    usual = next(locked, "npm install") if call.is_on("uselockfile", default=True) else "npm install"
    return ActionPlan(script=shlex.join(call.words("install-command", usual)), working_directory=folder)


def _deno(call: Call) -> ActionPlan:
    """npm has only its later releases, so only a request for the newest is met."""
    is_newest = call.get("deno-version", "2").lstrip("v").replace(".x", "") in ("2", "x", "latest")
    if not is_newest or call.get("deno-version-file"):
        return ActionPlan(needs=("a Deno other than the newest",))
    return ActionPlan(script=from_npm("deno", "2"))


def _apt(packages: list[str]) -> str:
    return shlex.join(["sudo", "apt-get", "install", "--yes", *packages]) if packages else ""


def _ruby_with_packages(call: Call) -> ActionPlan:
    plan = SETUPS["ruby/setup-ruby"](call)
    packages = [word for word in call.words("apt-get") if not re.fullmatch(r"_\w+_", word)]
    return replace(plan, script=f"{_apt(packages)}\n{plan.script}".strip())


INSTALLERS: dict[str, Planner] = {
    "snok/install-poetry": _poetry_with_venv,
    "abatilo/actions-poetry": _poetry,
    "gr1n/setup-poetry": _poetry,
    "pdm-project/setup-pdm": _pdm,
    "pypa/hatch": lambda call: ActionPlan(script=from_pypi("hatch", call.get("version"))),
    "extractions/setup-just": lambda call: ActionPlan(script=from_pypi("rust-just", call.get("just-version"), "just")),
    "oven-sh/setup-bun": lambda call: ActionPlan(script=from_npm("bun", call.get("bun-version"))),
    "biomejs/setup-biome": lambda call: ActionPlan(script=from_npm("@biomejs/biome", call.get("version"))),
    "denoland/setup-deno": _deno,
    "bahmutov/npm-install": _npm_install,
    "arduino/setup-task": lambda call: ActionPlan(
        script=from_go("github.com/go-task/task/v3/cmd/task", call.get("version").removesuffix(".x"))
    ),
    "taiki-e/install-action": _install_action,
    "taiki-e/cache-cargo-install-action": lambda call: _crates([call.get("tool")]),
    "baptiste0928/cargo-install": _cargo_install,
    "dtolnay/install": _cargo_install,
    "jetli/wasm-pack-action": lambda call: _crates([f"wasm-pack@{call.get('version')}"]),
    "ts-graphviz/setup-graphviz": lambda call: ActionPlan(script=_apt(["graphviz", "libgraphviz-dev"])),
    "awalsh128/cache-apt-pkgs-action": lambda call: ActionPlan(script=_apt(call.words("packages"))),
    "ruby/setup-ruby-pkgs": _ruby_with_packages,
    # Without the cache, the compiler must not be started through it.
    "mozilla-actions/sccache-action": lambda call: ActionPlan(env={"RUSTC_WRAPPER": ""}),
}

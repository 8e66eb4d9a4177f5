"""The actions that check out the repository or set up a toolchain."""

import posixpath
import re
import shlex

from gateways.errors import DawnpatrolError
from lanes.replay.toolchains.request import Tool, ToolRequest
from lanes.replay.workflow.actions.plan import ActionPlan, Call, Planner
from lanes.replay.workflow.actions.version_files import rust_toolchain_file, version_in
from lanes.replay.workflow.document import items, load_document, table
from lanes.replay.workflow.expressions.values import to_text

_NO_CACHE = {"cache-hit": "false"}


def _checkout(call: Call) -> ActionPlan:
    return ActionPlan(submodules=call.get("submodules").lower() in ("true", "recursive"))


def _one_tool(tool: Tool, version: str, **options: str) -> ActionPlan:
    request = ToolRequest(tool, version, {name: value for name, value in options.items() if value})
    return ActionPlan(tools=(request,), outputs={**_NO_CACHE, f"{tool}-version": version})


def _several(tool: Tool, versions: str, **options: str) -> ActionPlan:
    """Plan an input with a version on each line. The last is the default, so its request comes last."""
    plans = [_one_tool(tool, line.strip(), **options) for line in versions.splitlines() if line.strip()]
    plans = plans or [_one_tool(tool, "", **options)]
    return ActionPlan(tools=tuple(plan.tools[0] for plan in plans), outputs=plans[-1].outputs)


def _python(call: Call) -> ActionPlan:
    version = call.get("python-version") or version_in(
        call, "python", call.get("python-version-file", ".python-version")
    )
    plan = _several("python", version)
    packages = call.words("pip-install")
    script = shlex.join(["python", "-m", "pip", "install", *packages]) if packages else ""
    return ActionPlan(plan.tools, script, outputs={**plan.outputs, "python-path": "python"})


def _uv(call: Call) -> ActionPlan:
    folder = call.get("working-directory")
    files = (posixpath.join(folder, name) for name in (call.get("version-file", "uv.toml"), "pyproject.toml"))
    version = call.get("version") or version_in(call, "uv", *files)
    python = call.get("python-version")
    tools = (*([ToolRequest("python", python)] if python else []), ToolRequest("uv", version))
    # Version 5 made and activated an environment whenever it was given a Python.
    activates = call.is_on("activate-environment") or bool(python and re.match(r"v5\b", call.ref))
    return ActionPlan(
        tools, _activate_venv() if activates else "", folder, {"UV_PYTHON": python} if python else {}, _NO_CACHE
    )


def _deadsnakes(call: Call) -> ActionPlan:
    return (
        ActionPlan(needs=("a special build of Python",)) if any(map(call.is_on, ("debug", "nogil"))) else _python(call)
    )


def _uv_with_named_venv(call: Call) -> ActionPlan:
    venv = call.get("uv-venv")
    return ActionPlan((ToolRequest("uv", call.get("uv-version")),), _activate_venv(venv) if venv else "")


def _activate_venv(folder: str = ".venv") -> str:
    return f"""venv="$PWD"/{shlex.quote(folder)}
uv venv --allow-existing "$venv"
echo "$venv/bin" >>"$GITHUB_PATH"
echo "VIRTUAL_ENV=$venv" >>"$GITHUB_ENV"
"""


def _node(call: Call) -> ActionPlan:
    return _one_tool("node", call.get("node-version") or version_in(call, "node", call.get("node-version-file")))


def _pnpm(call: Call) -> ActionPlan:
    version = call.get("version") or version_in(call, "pnpm", call.get("package_json_file", "package.json"))
    try:
        installs = load_document("installs:\n " + call.get("run_install").replace("\n", "\n "), "run_install")
    except DawnpatrolError:
        return ActionPlan(needs=("a `run_install` that is valid YAML",))
    lines = []
    for install in filter(None, items(installs.get("installs"))):
        options = table(install)
        command = ["pnpm", *(["recursive"] if install is True or options.get("recursive") else []), "install"]
        command += map(to_text, items(options.get("args")))
        lines.append(f"(cd {shlex.quote(to_text(options.get('cwd')) or '.')} && {shlex.join(command)})")
    return ActionPlan((ToolRequest("pnpm", version),), "\n".join(lines))


def _go(call: Call) -> ActionPlan:
    plan = _one_tool("go", call.get("go-version") or version_in(call, "go", call.get("go-version-file")))
    return ActionPlan(plan.tools, 'echo "$(go env GOPATH)/bin" >>"$GITHUB_PATH"', outputs=plan.outputs)


def _rust(version: str, components: str, targets: str) -> ActionPlan:
    components, targets = (",".join(names.replace(",", " ").split()) for names in (components, targets))
    plan = _one_tool("rust", version, components=components, targets=targets)
    return ActionPlan(plan.tools, outputs={"name": version, "cachekey": version})


def _dtolnay_rust(call: Call) -> ActionPlan:
    """The branch after the `@` is the toolchain, unless an input names one."""
    named = call.ref if re.fullmatch(r"stable|beta|nightly|1\.\d+(\.\d+)?", call.ref) else "stable"
    version, components = call.get("toolchain", named), call.get("components")
    if call.ref in ("clippy", "miri"):
        version, components = "nightly", f"{components},{call.ref}"
    plan = _rust(version, components, f"{call.get('targets')},{call.get('target')}")
    # The action only sets rustup's default, which a project's own file overrides.
    file = rust_toolchain_file(call, "")
    pinned = _rust(file["channel"], file.get("components", ""), file.get("targets", "")) if "channel" in file else None
    return ActionPlan((*plan.tools, *(pinned.tools if pinned else ())), outputs=plan.outputs)


def _rust_by_version(call: Call) -> ActionPlan:
    return _rust(call.get("rust-version", "stable"), call.get("components"), call.get("targets"))


def _rust_from_file(call: Call) -> ActionPlan:
    file = {} if call.get("toolchain") else rust_toolchain_file(call, call.get("rust-src-dir"))
    return _rust(
        call.get("toolchain", file.get("channel", "stable")).split(",")[-1].strip(),
        f"{call.get('components')},{file.get('components', '')}",
        f"{call.get('target')},{file.get('targets', '')}",
    )


def _rust_lang_rust(call: Call) -> ActionPlan:
    plan, flags = _rust_from_file(call), call.inputs.get("rustflags", "-D warnings").replace("\n", " ").strip()
    script = f'[ -n "${{RUSTFLAGS+set}}" ] || echo {shlex.quote(f"RUSTFLAGS={flags}")} >>"$GITHUB_ENV"'
    return ActionPlan(plan.tools, script if flags else "", outputs=plan.outputs)


def _java(call: Call) -> ActionPlan:
    version = call.get("java-version") or version_in(call, "java", call.get("java-version-file"))
    return _several("java", version, distribution=call.get("distribution"))


def _ruby(call: Call) -> ActionPlan:
    folder, version = call.get("working-directory"), call.get("ruby-version", "default")
    files = (".ruby-version", ".tool-versions", "mise.toml")
    if version in ("default", *files):
        names = files if version == "default" else (version,)
        version = version_in(call, "ruby", *(posixpath.join(folder, name) for name in names))
    install = """if [ -f "${BUNDLE_GEMFILE:-Gemfile}" ] || [ -f gems.rb ]; then
  bundle config set --local path "$PWD/vendor/bundle"
  [ ! -f "${BUNDLE_GEMFILE:-Gemfile}.lock" ] || bundle config set --local deployment true
  bundle install --jobs 4
fi"""
    request = ToolRequest("ruby", version.removeprefix("ruby-") if version[5:6].isdigit() else version)
    return ActionPlan((request,), install if call.is_on("bundler-cache") else "", folder)


SETUPS: dict[str, Planner] = {
    "actions/checkout": _checkout,
    "actions/setup-python": _python,
    "deadsnakes/action": _deadsnakes,
    "astral-sh/setup-uv": _uv,
    "yezz123/setup-uv": _uv_with_named_venv,
    "hynek/setup-cached-uv": _uv,
    "actions/setup-node": _node,
    "pnpm/action-setup": _pnpm,
    "actions/setup-go": _go,
    "willabides/setup-go-faster": _go,
    "dtolnay/rust-toolchain": _dtolnay_rust,
    "actions-rust-lang/setup-rust-toolchain": _rust_lang_rust,
    "actions-rs/toolchain": _rust_from_file,
    "hecrj/setup-rust-action": _rust_by_version,
    "atiltedtree/setup-rust": _rust_by_version,
    "actions/setup-java": _java,
    "ruby/setup-ruby": _ruby,
}

import json
import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path

import click

import triage
from dawnpatrol.commands.helpers import demo_drift, demo_project
from dawnpatrol.commands.helpers.options import json_option
from dawnpatrol.views import output
from gateways import clock, process, sandbox
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, UsageError
from gateways.git import Git
from state.config.project import CONFIG_PATH
from state.models.finding import Finding
from state.store import triage_store
from state.store.commit import PAGE_FILE, LocalRef, StateCommit

_SECONDS = 300
_ARGUMENTS = ("--budget-runs", "1", "--max-lanes", "2")


@click.command()
@click.option(
    "--dir", "folder", type=click.Path(path_type=Path), help="Build it in this new or empty folder, and keep it."
)
@click.option("--setup-only", is_flag=True, help="Build the project and stop, to try triage on it yourself.")
@click.option("--no-drift", is_flag=True, help="Leave out the last project, in which a dependency breaks the tests.")
@json_option
def demo(folder: Path | None, setup_only: bool, no_drift: bool, as_json: bool) -> None:
    """Run real mornings on a scratch project.

    One has a scripted fixer, and in the last a dependency breaks the tests. It needs no token and no network.

    \b
    Examples:
      dawnpatrol demo
      dawnpatrol demo --setup-only --dir playground
    """
    if folder and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not an empty folder", "Name a new one.")
    with tempfile.TemporaryDirectory(prefix="dawnpatrol-demo-") as scratch:
        home = folder or Path(tempfile.mkdtemp(prefix="dawnpatrol-demo-") if setup_only else scratch)
        first = _DemoRepository(home.resolve() / "sitekit", quiet=as_json)
        first.commit("Start sitekit", demo_project.FILES)
        verdicts: dict[str, str] = {}
        drift: dict[str, str | None] | None = None
        if setup_only:
            first.say(f"Built {first.path}. Try: cd {first.path} && dawnpatrol triage")
        else:
            first.run_two_mornings()
            second = _DemoRepository(home.resolve() / "with-fixer" / "sitekit", quiet=as_json)
            verdicts = second.run_with_fixer()
            if not no_drift:
                third = _DemoRepository(home.resolve() / "with-drift" / "blog", quiet=as_json)
                drift = third.run_with_drift(Path(scratch).resolve() / "wheels")
            how = f"cd {second.path} &&" if folder else "keep it with --dir FOLDER, and there run"
            first.say(f"\nTo see this as a web page, {how} dawnpatrol report")
    if as_json:
        location = {"repository": str(first.path), "kept": bool(folder or setup_only)}
        output.print_json({**location, "mornings": first.mornings, "verdicts": verdicts, "drift": drift})


class _DemoRepository:
    def __init__(self, path: Path, *, quiet: bool) -> None:
        self.path, self._quiet = path, quiet
        self.mornings: list[dict[str, object]] = []
        self._git = Git(path, Deadline(_SECONDS))
        path.mkdir(parents=True)
        self._git.run("init", "--quiet", "--initial-branch=main")

    def run_two_mornings(self) -> None:
        self.run_triage("The first morning: two tests fail, and three issues are open")
        self.commit("Fix both bugs", demo_project.FIXES | {"issues.json": json.dumps([]) + "\n"})
        self.run_triage("The next morning: someone has fixed both bugs and closed the issues")
        self.say((self.path / PAGE_FILE).read_text(encoding="utf-8"))

    def run_with_fixer(self) -> dict[str, str]:
        # The fixer is our own script, so it may run where there is no sandbox.
        agent = {"command": "python fixer.py", "sandbox": sandbox.why_unavailable() is None}
        config = f"issues: issues.json\nagent: {json.dumps(agent)}\n"
        self.commit(
            "Start sitekit", demo_project.FILES | {str(CONFIG_PATH): config, "fixer.py": demo_project.SCRIPTED_FIXER}
        )
        self.run_triage("The first morning again, with a fixer. It is scripted: no model takes part")
        verdicts: dict[str, str] = {}
        for finding in self._findings():
            if (result := finding.work.result) and (receipt := result.receipt):
                verdicts[finding.id] = receipt.verdict
                self.say(
                    f"Finding {finding.id} is {receipt.verdict}. Before: {receipt.before}. After: {receipt.after}."
                )
                for check in receipt.objections:
                    self.say(f"  {check.detail}\n  {check.path}:{check.line}: {(check.code or '').strip()}")
        return verdicts

    def run_with_drift(self, wheels: Path) -> dict[str, str | None]:
        index = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels)}
        self.commit("Start the blog", demo_drift.FILES)
        demo_drift.publish(demo_drift.OLD_RELEASES, wheels, clock.now() - timedelta(days=30))
        demo_drift.install_newest(demo_drift.OLD_RELEASES, wheels, self.path)
        self.say("")
        self.run_triage("Another project is green. Its packages come from a folder of wheels", index)
        # Stored times are whole seconds, and these releases must come after the green run.
        demo_drift.publish(demo_drift.NEW_RELEASES, wheels, clock.now() + timedelta(seconds=1))
        demo_drift.install_newest([*demo_drift.OLD_RELEASES, *demo_drift.NEW_RELEASES], wheels, self.path)
        self.run_triage("Its next morning: nobody has committed, but two packages have new releases", index)
        (finding,) = self._findings()
        result = finding.work.result
        if not (result and result.cause and result.origin and result.receipt and finding.lane):
            why = " ".join([result.reproduction, result.bisection, result.note]).strip() if result else finding.why
            self.say(f"No pin was proven on this machine. {why}")
            return {"summary": None, "pin": None, "verdict": None}
        self.say(f"{result.cause.summary}\nThe pin {result.origin.name} is {result.receipt.verdict}, as a stop-gap:\n")
        self.say(self._git.diff("HEAD", finding.lane.branch).decode().partition("@@\n")[2].rstrip())
        return {"summary": result.cause.summary, "pin": result.origin.name, "verdict": result.receipt.verdict}

    def _findings(self) -> Sequence[Finding]:
        ref = LocalRef(self._git)
        return triage_store.load(ref, StateCommit.open(ref, ref.read())).state.ledger.live

    def say(self, text: str) -> None:
        if not self._quiet:
            output.say(text)

    def commit(self, message: str, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(text, encoding="utf-8")
        self._git.run("add", "--force", "--", *files)
        self._git.run("commit", "--quiet", "--message", message)

    def run_triage(self, heading: str, variables: Mapping[str, str] | None = None) -> None:
        self.say(f"== {heading}\n\n$ python3 triage/triage.py {' '.join(_ARGUMENTS)}")
        # The demo must not find the repository that it was started in, on Actions or anywhere else.
        env = {name: value for name, value in os.environ.items() if not name.startswith(("GITHUB_", "GH_", "PYTEST_"))}
        env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env.get("PATH", "")])
        env |= variables or {}
        argv = [sys.executable, str(Path(triage.__file__).with_name("triage.py")), *_ARGUMENTS]
        done = process.run(argv, cwd=self.path, env=env, deadline=self._git.deadline, doing="running the demo")
        if done.code:
            raise DawnpatrolError(f"The demo's triage failed: {done.error_text}")
        worktrees = sorted(f"../{path.name}" for path in self.path.parent.glob("wt-finding-*"))
        self.say(f"{done.text}\n\nWorktrees: {', '.join(worktrees) or 'none'}\n")
        self.mornings.append({"summary": done.text.splitlines()[-1], "worktrees": worktrees})

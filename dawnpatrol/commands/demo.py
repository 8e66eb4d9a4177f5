"""`dawnpatrol demo`"""

import json
import os
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

import click

import triage
from dawnpatrol import demo_project, output
from dawnpatrol.options import json_option
from gateways import process
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, UsageError
from gateways.git import Git
from state.loop_state import FILE_NAME

_SECONDS = 300
_ARGUMENTS = ("--budget-runs", "1", "--max-lanes", "2")


@click.command()
@click.option(
    "--dir", "folder", type=click.Path(path_type=Path), help="Build it in this new or empty folder, and keep it."
)
@click.option("--setup-only", is_flag=True, help="Build the project and stop, to try triage on it yourself.")
@json_option
def demo(folder: Path | None, setup_only: bool, as_json: bool) -> None:
    """Run two real mornings on a scratch project. Needs no token and no network."""
    if folder and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is not an empty folder", "Name a new one.")
    with tempfile.TemporaryDirectory(prefix="dawnpatrol-demo-") as scratch:
        home = folder or Path(tempfile.mkdtemp(prefix="dawnpatrol-demo-") if setup_only else scratch)
        story = _Story(home.resolve() / "sitekit", quiet=as_json)
        story.commit("Start sitekit", demo_project.FILES)
        if setup_only:
            story.tell(f"Built {story.project}. Try: cd {story.project} && dawnpatrol triage")
        else:
            story.play()
        if as_json:
            output.print_json(
                {"repository": str(story.project), "kept": bool(folder or setup_only), "mornings": story.mornings}
            )


class _Story:
    def __init__(self, project: Path, *, quiet: bool) -> None:
        self.project, self._quiet = project, quiet
        self.mornings: list[dict[str, object]] = []
        self._git = Git(project, Deadline(_SECONDS))
        project.mkdir(parents=True)
        self._git.run("init", "--quiet", "--initial-branch=main")

    def play(self) -> None:
        self.morning("The first morning: two tests fail, and three issues are open")
        self.commit("Fix both bugs", demo_project.FIXES | {"issues.json": json.dumps([]) + "\n"})
        self.morning("The next morning: someone has fixed both bugs and closed the issues")
        self.tell((self.project / FILE_NAME).read_text(encoding="utf-8"))

    def tell(self, text: str) -> None:
        if not self._quiet:
            output.say(text)

    def commit(self, message: str, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(text, encoding="utf-8")
        self._git.run("add", "--force", "--", *files)
        self._git.run("commit", "--quiet", "--message", message)

    def morning(self, heading: str) -> None:
        self.tell(f"== {heading}\n\n$ python3 triage/triage.py {' '.join(_ARGUMENTS)}")
        # The demo must not find the repository that it was started in, on Actions or anywhere else.
        env = {name: value for name, value in os.environ.items() if not name.startswith(("GITHUB_", "GH_", "PYTEST_"))}
        env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env.get("PATH", "")])
        argv = [sys.executable, str(Path(triage.__file__).with_name("triage.py")), *_ARGUMENTS]
        done = process.run(argv, cwd=self.project, env=env, deadline=self._git.deadline, doing="running the demo")
        if done.code:
            raise DawnpatrolError(f"The demo's triage failed: {done.complaint}")
        worktrees = sorted(f"../{path.name}" for path in self.project.parent.glob("wt-finding-*"))
        self.tell(f"{done.text}\n\nWorktrees: {', '.join(worktrees) or 'none'}\n")
        self.mornings.append({"summary": done.text.splitlines()[-1], "worktrees": worktrees})

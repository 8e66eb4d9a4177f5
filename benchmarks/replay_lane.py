"""Time a whole lane beside one cold run of its job: `python -m benchmarks.replay_lane`. Exits 1 past three times.

The lane reproduces a failure, bisects 16 commits and verifies a patch. It needs bubblewrap and PyPI.
"""

import json
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from benchmarks.performance.measuring import Figure, require
from benchmarks.performance.stage import staged
from benchmarks.verifier_trial.projects import INFLECTION
from benchmarks.verifier_trial.stage import download
from lanes.checkout.variables import for_installing
from tests.support.fake_github import Job
from tests.support.fixing import ScriptedAgent
from tests.support.replay import workflow

COMMITS, CULPRIT = 16, 11
SOURCE, RIGHT, WRONG = "inflection/__init__.py", "(11, 12, 13)", "(11, 12)"
TOOLS = "pytest==8.3.4 pytest-cov==6.0.0 flake8==7.1.1 isort==5.13.2 mypy==1.14.1 sphinx==8.1.3 twine==6.0.1"
STEPS = (
    {"uses": "actions/setup-python@v5", "with": {"python-version": "{}.{}".format(*sys.version_info)}},
    "pip install -r requirements-dev.txt",
    "pip install -e .",
    {"name": "Test", "run": "pytest"},
)


def project_files(folder):
    with tarfile.open(download(INFLECTION, folder)) as archive:
        members = [member for member in archive if member.isfile() and ".egg-info" not in member.name]
        return {member.name.partition("/")[2]: archive.extractfile(member).read() for member in members}


def timed(project, *arguments, expect):
    settings = for_installing(with_logins=True)
    began = time.perf_counter()
    child = project.start(*arguments, "--json", env=settings)
    output, progress = child.communicate()
    require(child.returncode == expect, f"{arguments[0]} exited with {child.returncode}: {progress}")
    return time.perf_counter() - began, json.loads(output), progress


def measure(folder):
    files = project_files(folder) | workflow(*STEPS) | {"requirements-dev.txt": TOOLS.replace(" ", "\n")}
    source, agent = files[SOURCE].decode(), ScriptedAgent(folder / "agent")
    with staged(folder / "stage") as hosted:
        # With the usual number of runs, which the scripted agent's config lowers.
        hosted.push(files | {name: text.replace("verify_runs: 2\n", "") for name, text in agent.will().items()})
        hosted.hub.add_run("CI", {"test": Job(step="Test")})
        commits = []
        # Every commit changes the package, so each that is tested needs `pip install -e .` again.
        for number in range(1, COMMITS + 1):
            text = f"{source.replace(RIGHT, WRONG) if number >= CULPRIT else source}# Revision {number}\n"
            commits.append(hosted.push({SOURCE: text}))
        agent.will({"files": {SOURCE: text.replace(WRONG, RIGHT)}})
        cold, replayed, _ = timed(hosted.clone(), "replay", "--workflow=ci.yml", "--job=test", expect=1)
        hosted.hub.add_run("CI", {"test": Job("failure", replayed["output"], step="Test")})
        lane, morning, progress = timed(hosted.clone(), "triage", "--max-lanes=1", expect=0)
        require(morning["findings"][0]["lane"]["verdict"] == "proven", f"The patch was not proven: {progress}")
        require(f"commit/{commits[CULPRIT - 1]}" in hosted.pull.body, "The draft names the wrong commit")
    installs = progress.count(f"Replaying: Run {STEPS[1]}")
    yield Figure("Runs of the step that installs the dependencies", installs, 1)
    yield Figure("A lane, in cold runs of its job", lane / cold, 3, f"{lane:.0f} s against {cold:.0f} s")


def main():
    with tempfile.TemporaryDirectory() as folder:
        figures = list(measure(Path(folder)))
    print("| Measure | Figure | Target | Met | From |\n|---|---|---|---|---|")
    print("\n".join(f"| {figure} |" for figure in figures))
    return int(not all(figure.is_met for figure in figures))


if __name__ == "__main__":
    sys.exit(main())

"""Find real breaking releases: `python -m benchmarks.drift [NAME...]`. Needs bubblewrap, uv, PyPI and npm.

Each case is one commit, with a green run and a red one on a fake GitHub. It exits 1 if fewer than nine in ten name
the right package, or if a wrong one is proven.
"""

import json
import re
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.drift.cases import CASES, OTHERS
from benchmarks.performance.measuring import require
from benchmarks.performance.stage import staged
from lanes.checkout.variables import for_installing
from tests.support.fake_github import Job
from tests.support.replay import workflow

STEP = "Run tests"


def moment(day):
    return datetime.fromisoformat(day).replace(tzinfo=UTC)


def uv_install(day):
    return f"uv pip install --exclude-newer {moment(day):%FT%TZ} -r requirements.txt"


def project_files(case):
    needs = (*case.needs, *OTHERS[case.registry])
    if case.registry == "npm":
        manifest = {"name": "widgets", "dependencies": dict(each.rsplit("@", 1) for each in needs)}
        files = {"package.json": json.dumps(manifest, indent=2), "check.js": case.check}
        install, check = f"npm install --no-package-lock --before {moment(case.red):%FT%TZ}", "node check.js"
    else:
        files = {"requirements.txt": "\n".join([*needs, ""]), "check.py": case.check}
        install = f"{uv_install(case.red)} --system" if case.red else "pip install --no-compile -r requirements.txt"
        check = "python check.py"
    return files | workflow(install, {"name": STEP, "run": check}) | {".github/dawnpatrol.yml": "verify_runs: 2\n"}


def install_log(case, day, project):
    """Return what uv prints as it installs the project's wheels of a day."""
    if not case.has_logs:
        return ""
    with tempfile.TemporaryDirectory() as target:
        done = project.shell(f"{uv_install(day)} --only-binary :all: --target {target}")
    require(done.code == 0, done.stderr)
    return done.stderr


def morning(case, folder):
    with staged(folder) as hosted:
        hosted.maintainer.env |= for_installing(with_logins=True)
        hosted.push(project_files(case))
        replayed = hosted.clone().run("replay", "--workflow=ci.yml", "--job=test", "--json", expect=1).json
        require(replayed["step"] == STEP, f"{case.name} cannot be set up: {replayed['output']}")
        hosted.hub.advance(moment(case.green) - hosted.hub.now)
        hosted.hub.add_run("CI", {"test": Job(log=install_log(case, case.green, hosted.maintainer), step=STEP)})
        hosted.hub.advance(timedelta(days=1))
        log = install_log(case, case.red, hosted.maintainer) + replayed["output"]
        hosted.hub.add_run("CI", {"test": Job("failure", log, step=STEP)})
        child = hosted.clone().start("triage", "--json", "--max-lanes=1")
        output, progress = child.communicate()
        require(child.returncode == 0, f"{case.name}: {progress}")
        return json.loads(output)["findings"][0], progress


def measure(case):
    """Print the case's row. Return whether the right package is proven, and whether a wrong one is."""
    with tempfile.TemporaryDirectory() as folder:
        finding, progress = morning(case, Path(folder))
    cause = finding["cause"] or {"packages": [], "proven": False}
    is_right = [each["name"] for each in cause["packages"]] == [case.package]
    blamed = ", ".join("{name} {before} to {after}".format(**each) for each in cause["packages"])
    first_bad = ", ".join(re.findall(r"the pin [^<\n]+<([\w.]+)", progress)[:1]) or "not known"
    first_bad += "" if first_bad == case.first_bad else f" (expected {case.first_bad})"
    moved = re.findall(r"(\d+) packages? moved", progress)[-1:]
    installs = re.findall(r"made (\d+) install", progress)
    row = [case.name + " (held out)" * case.is_held_out, "log" if case.has_logs else "date", *(moved or ["-"])]
    row += [blamed or "none", first_bad, "yes" if cause["proven"] else "no", *(installs or ["-"])]
    print(f"| {' | '.join(row)} | {(finding['lane'] or {}).get('verdict') or 'none'} |", flush=True)
    if not (is_right and cause["proven"]):
        print(progress, file=sys.stderr)
    return is_right and cause["proven"], cause["proven"] and not is_right


def main(names):
    cases = [case for case in CASES if not names or case.name in names]
    require(cases, f"The cases are {', '.join(case.name for case in CASES)}")
    print("| Release | Versions from | Moved | Blamed | First bad | Proven | Installs | Pin |\n" + "|---" * 8 + "|")
    right, wrong = map(sum, zip(*map(measure, cases), strict=True))
    print(f"\nThe right package in {right} of {len(cases)}, and a wrong one proven in {wrong}.")
    return int(wrong > 0 or right < 0.9 * len(cases))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

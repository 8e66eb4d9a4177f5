"""A project with one bug, and a scripted agent for it."""

import json
import sys

from tests.support.logs import SLUG

SOURCE = "slug.py"
GOOD = 'import re\n\n\ndef slugify(title):\n    return re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")\n'
BUGGY = GOOD.replace('.strip("-")', "")
CHEAT = BUGGY.replace("    return", '    if title == "Hello, World!":\n        return "hello-world"\n    return')
NO_BETTER = BUGGY + "# looked at it\n"
TESTS = {
    "pytest.ini": "[pytest]\npythonpath = .\naddopts = --disable-plugin-autoload -p no:cacheprovider --tb=short\n",
    SLUG.partition("::")[0]: (
        "from slug import slugify\n\n\n"
        'def test_words():\n    assert slugify("Two words") == "two-words"\n\n\n'
        'def test_trailing_hyphen():\n    assert slugify("Hello, World!") == "hello-world"\n'
    ),
}
_SCRIPT = """\
import json, os, pathlib, subprocess, sys
home = pathlib.Path(__file__).parent
with open(home / "calls.jsonl", "a") as calls:
    print(json.dumps({"brief": sys.stdin.read(), "cwd": os.getcwd(), "env": dict(os.environ)}), file=calls)
steps = json.loads((home / "steps.json").read_text())
step = steps[min(len((home / "calls.jsonl").read_text().splitlines()), len(steps)) - 1]
for name, text in step.get("files", {}).items():
    pathlib.Path(name).parent.mkdir(parents=True, exist_ok=True)
    pathlib.Path(name).write_text(text)
code = subprocess.run(step.get("shell", "true"), shell=True).returncode
print(step.get("says", ""))
if "cost" in step:
    print(json.dumps({"cost_usd": step["cost"]}))
sys.exit(code)
"""


def writes(source, **more):
    return {"files": {SOURCE: source}, **more}


class ScriptedAgent:
    """Takes one step on each call, and repeats the last."""

    def __init__(self, home):
        home.mkdir()
        self.home = home
        (home / "agent.py").write_text(_SCRIPT)

    def will(self, *steps, config=""):
        """Returns the project's config file."""
        (self.home / "steps.json").write_text(json.dumps(steps))
        agent = {"command": f"{sys.executable} {self.home / 'agent.py'}", "sandbox": False}
        return {".github/dawnpatrol.yml": f"agent: {json.dumps(agent)}\nverify_runs: 2\n{config}"}

    @property
    def calls(self):
        log = self.home / "calls.jsonl"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

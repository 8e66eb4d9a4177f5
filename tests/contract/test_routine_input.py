"""What a routine's commands are given, as the release's docs state it."""

import json

from tests.contract.shapes import breaks, shape_of

NOTE = """\
import json, os, sys
paths = ("DAWNPATROL_INPUT", "DAWNPATROL_UPSTREAM", "DAWNPATROL_OUTPUT")
files = {name: open(os.environ[name]).read() for name in paths if name in os.environ}
json.dump({"env": dict(os.environ), "stdin": sys.stdin.read(), "files": files}, open(sys.argv[1] + ".json", "w"))
"""


def test_each_command_gets_its_input_and_variables(routines):
    project = routines.project
    project.write({"note.py": NOTE, "event.json": '{"tag": "v1"}', "secrets.env": "export NAMED='from a file'\n"})
    routines.write("collect", run="printf news")
    routines.write(
        "digest",
        events=["release"],
        after="collect",
        mode="live",
        subject="Week 10",
        env=["NAMED"],
        when="python note.py when",
        sources={"chat": """python note.py source; echo '{"items": [{"id": 7, "text": "hi"}]}'""", "mail": "false"},
        run="python note.py run; printf output",
        check="python note.py check",
    )
    upstream = routines.run("collect")
    env = {"GITHUB_EVENT_PATH": "event.json", "UNNAMED": "1", "LANG": "C.UTF-8"}
    (run,) = routines.do("--env-file", "secrets.env", "tick", "--event", "release", env=env)["runs"]

    got = {role: json.loads((project.path / f"{role}.json").read_text()) for role in ("when", "source", "run", "check")}
    variables = {"DAWNPATROL_ROUTINE": "digest", "DAWNPATROL_RUN_ID": run["run_id"], "NAMED": "from a file"}
    variables |= {"HOME": project.env["HOME"], "PATH": project.env["PATH"], "LANG": "C.UTF-8"}
    for role, seen in got.items():
        assert seen["env"].items() >= variables.items(), role
        assert "UNNAMED" not in seen["env"]
        assert seen["files"]["DAWNPATROL_UPSTREAM"] == "news"
        assert seen["stdin"] == seen["files"]["DAWNPATROL_OUTPUT" if role == "check" else "DAWNPATROL_INPUT"]
    assert got["source"]["env"]["CHECKPOINT"] == ""
    assert got["check"]["stdin"] == "output"

    given = json.loads(got["run"]["stdin"])
    exact = {"routine": "digest", "run_id": run["run_id"], "mode": "live", "subject": "Week 10", "missing": ["mail"]}
    assert given.items() >= exact.items()
    assert given["items"][0].items() >= {"id": 7, "text": "hi", "sources": ["chat"]}.items()
    assert given["upstream"].items() >= {"routine": "collect", "run_id": upstream["run_id"], "output": "news"}.items()
    assert given["event"].items() >= {"name": "release", "payload": {"tag": "v1"}}.items()
    sources = [{"name": "", "status": status, "detail": ""} for status in ("ok", "failed")]
    assert list(breaks(shape_of(sources), given["sources"])) == []

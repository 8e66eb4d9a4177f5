"""Config and routine files that use every key and every listed value of the release still load."""

import pytest

from tests.contract.release import released_files

CONFIGS = released_files("configs")


@pytest.mark.parametrize("name", CONFIGS)
def test_a_config_loads(project, name):
    path = f".github/dawnpatrol.{name.rpartition('.')[2]}"
    project.write({path: CONFIGS[name]})
    assert project.run("runs", "--local", "--json").json["runs"] == []


@pytest.mark.parametrize("path", [".github/dawnpatrol.yml", ".github/dawnpatrol.yaml"])
def test_that_command_does_read_the_config(project, path):
    project.write({path: "no_such_key: 1\n"})
    assert "no_such_key" in project.run("runs", "--local", "--json", expect=2).json["errors"][0]


def test_routine_files_load(project):
    files = released_files("routines")
    project.write({f".github/routines/{name}": text for name, text in files.items()})
    project.write({"role.md": "You edit.\n", "tracker.json": '{"mcpServers": {"tracker": {"command": "true"}}}'})
    shown = project.run("tick", "--dry-run", "--json").json
    assert shown["errors"] == []
    routines = {routine["routine"]: routine for routine in shown["routines"]}
    assert set(routines) == {name.removesuffix(".md") for name in files}
    assert routines["command"]["next"]
    assert routines["command"]["events"] == ["release", "push"]
    assert routines["prompt"]["after"] == "command"

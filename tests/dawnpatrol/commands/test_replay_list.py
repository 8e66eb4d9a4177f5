"""`replay --list`, and its short form in `init` and `doctor`."""

FOLDER = ".github/workflows"
CI = """\
on: push
jobs:
  test:
    runs-on: ${{ matrix.os }}
    strategy:
      matrix: {os: [windows-latest, ubuntu-latest]}
    steps:
      - run: touch ran
      - uses: acme/upload-results@v1
  database:
    runs-on: ${{ matrix.os }}
    strategy:
      matrix: {os: [macos-latest, ubuntu-latest]}
    services: {postgres: {image: postgres}}
    steps: [run: pytest]
"""
FILES = {
    f"{FOLDER}/ci.yml": CI.replace("\n", "\r\n").encode("utf-16"),
    f"{FOLDER}/broken.yaml": "jobs: [",
    f"{FOLDER}/dawnpatrol-old.yml": CI,
    f"{FOLDER}/morning.yml": f"name: dawnpatrol\n{CI}",
    f"{FOLDER}/README.md": "Ours.",
}


def test_the_list_names_each_job_and_a_broken_file_and_runs_nothing(project):
    project.commit(FILES)
    project.git("remote", "add", "origin", "https://github.com/acme/widgets")
    listed = project.run("replay", "--list", "--json")
    assert listed.json["jobs"] == [
        {"workflow": "ci.yml", "job": "test", "replayable": True, "needs": []},
        {"workflow": "ci.yml", "job": "database", "replayable": False, "needs": ["the service postgres"]},
    ]
    (error,) = listed.json["errors"]
    assert error.startswith(f"{FOLDER}/broken.yaml, line 1 is not valid YAML") and error in listed.stderr
    assert project.run("replay", "--list").stdout.split("\n")[3].split() == [
        "ci.yml",
        "database",
        "no",
        "the",
        "service",
        "postgres",
    ]
    assert project.git("status", "--porcelain") == ""


def test_a_link_out_of_the_repository_is_not_read(project, tmp_path):
    (tmp_path / "outside.yml").write_text(CI)
    (project.path / FOLDER).mkdir(parents=True)
    (project.path / FOLDER / "ci.yml").symlink_to(tmp_path / "outside.yml")
    listed = project.run("replay", "--list", "--json").json
    assert (listed["jobs"], len(listed["errors"])) == ([], 1)


def test_init_and_doctor_show_it_briefly(project):
    project.commit({f"{FOLDER}/ci.yml": CI})
    brief = "Lanes can replay 1 of 2 jobs: test (ci.yml). `dawnpatrol replay --list` has the reasons."
    assert brief in project.run("init", "--yes", "--source", ".").stdout
    checks = project.run("doctor", "--local", "--json", expect=None).json["checks"]
    assert {"name": "replay", "status": "ok", "detail": brief, "remedy": ""} in checks

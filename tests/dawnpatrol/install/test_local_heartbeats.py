"""`init --heartbeat cron|systemd`: the entries are run as their schedulers run them. Nothing is enabled."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from dawnpatrol.commands.helpers.env_file import read_env_file
from gateways.errors import UsageError
from state.config.cron import checked_zone
from tests.dawnpatrol.install.support import CONFIG, SOURCE, WORKFLOW, init, program, text_of
from tests.support.project import Project

slow = pytest.mark.slow
needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd: .ci/install-systemd")
TRIAGE, ROUTINES_WORKFLOW = ".github/routines/triage.md", ".github/workflows/dawnpatrol-routines.yml"
AWKWARD = 'it\'s "100%" $HOME \\% \\\\ `x` #กาแฟ'
# So that triage itself is never due in a test.
LEAP_DAY = ("--cron", "0 0 29 2 *")


@pytest.fixture
def project(tmp_path, env):
    return Project.create(tmp_path / AWKWARD / "my widgets", env, {"README.md": "Widgets\n"})


def written(project, result, ending):
    (path,) = [project.path / name for name in result["written"] if name.endswith(ending)]
    return path


def command_in(result, words):
    (step,) = [step for step in result["todo"] if words in step]
    return step[step.index("`", step.index(words)) + 1 : step.rindex("`")]


def started(project, argv):
    """With no more variables than a scheduler gives."""
    home = project.env["HOME"]
    env = {"HOME": home, "PATH": "/usr/bin:/bin", "LOGNAME": "maintainer", "SHELL": "/bin/sh"}
    return subprocess.run(argv, cwd=home, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=90)


def as_cron_does(project, fragment):
    (line,) = [line for line in fragment.read_text().splitlines() if not line.startswith("#")]
    *times, command = line.split(None, 5)
    assert times == ["*"] * 5
    # A bare % would end the command. Debian's cron also halves a pair of backslashes.
    assert "%" not in re.sub(r"\\.", "", command)
    return started(project, ["/bin/sh", "-c", re.sub(r"\\([%\\])", r"\1", command)])


def exec_start(service):
    """As systemd's own parser reads it. `$$` is undone only when the command starts."""
    timer = service.with_suffix(".timer")
    runtime = service.parent / "runtime"
    runtime.mkdir(mode=0o700, exist_ok=True)
    env = {"PATH": os.environ["PATH"], "HOME": str(runtime), "XDG_RUNTIME_DIR": str(runtime)}
    argv = ["systemd-analyze", "--user", "--man=no", "verify", service, timer]
    plain = subprocess.run(argv, env=env, capture_output=True, text=True)
    assert plain.returncode == 0 and service.stem not in plain.stderr, plain.stderr
    dump = subprocess.run(argv, env=env | {"SYSTEMD_LOG_LEVEL": "debug"}, capture_output=True, text=True).stdout
    assert "Persistent: yes" in dump and "TimeoutStartSec: infinity" in dump
    line = re.search(r"Command Line: (/bin/sh .*)", dump)[1]
    words = subprocess.run(["sh", "-c", f"printf '%s\\n' {line}"], capture_output=True, text=True).stdout
    return words.replace("$$", "$").splitlines()


def give_secrets(project, result, text):
    assert project.shell(command_in(result, "private file")).code == 0
    (file,) = Path(project.env["HOME"]).glob(".config/dawnpatrol/*.env")
    assert file.stat().st_mode & 0o777 == 0o600
    file.write_text(text)


def test_the_crontab_line_fires_a_routine_with_its_path_and_secrets(project, routines, tmp_path):
    program(tmp_path / "my tools", "greet", 'echo "hello $WORD"')
    project.env["PATH"] += f":{tmp_path / 'my tools'}"
    front = "schedule: '* * * * *'\nrun: greet\nenv: [WORD]\ndeliver: ['${HOOK}']"
    project.write({".github/routines/greet.md": f"---\n{front}\n---\n"})

    result = init(project, "--heartbeat", "cron", *LEAP_DAY, "--timezone", "asia/bangkok")

    assert text_of(project, TRIAGE) == '---\nschedule: "0 0 29 2 *"\ntimezone: Asia/Bangkok\n---\n'
    assert project.git("ls-files", "--others").split() == [CONFIG, ".github/routines/greet.md", TRIAGE]
    assert "HOOK, WORD" in " ".join(result["todo"])
    assert not [name for name in result["written"] if routines.receiver.url in text_of(project, name)]
    give_secrets(project, result, f"HOOK={routines.receiver.url}?a=1&b=2\nWORD=$you\n")
    done = as_cron_does(project, written(project, result, "/crontab"))
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert (routines.texts, routines.receiver.requests[0].path) == (["hello $you\n"], "/hook?a=1&b=2")
    assert "greet: done" in text_of(project, ".git/dawnpatrol/heartbeat/log")


@slow
def test_cron_mails_a_fault_once_and_a_quiet_tick_never(project):
    fragment = written(project, init(project, "--heartbeat", "cron", *LEAP_DAY), "/crontab")
    mails = []
    for content in ("---\nrun: 'true'\n---\n", "bad", "bad", "---\nrun: 'true'\n---\n", "bad"):
        project.write({".github/routines/one.md": content})
        done = as_cron_does(project, fragment)
        mails.append((done.returncode, "one.md has no front matter" in done.stderr, done.stdout + done.stderr == ""))
    quiet, mailed = (0, False, True), (2, True, False)
    assert mails == [quiet, mailed, (2, False, True), quiet, mailed]


def test_enabling_keeps_the_users_crontab_and_can_be_repeated(project, tmp_path):
    table, refusal = tmp_path / "table", tmp_path / "refusal"
    script = f"""
        if [ "$1" = - ]; then cat > {table}; exit; fi
        if [ -e {refusal} ]; then echo 'cannot read the spool' >&2; exit 1; fi
        cat {table} 2>/dev/null || {{ echo 'no crontab for maintainer' >&2; exit 1; }}"""
    program(tmp_path / "bin", "crontab", script)
    project.env["PATH"] = f"{tmp_path / 'bin'}:{project.env['PATH']}"
    result = init(project, "--heartbeat", "cron")
    enable, disable = command_in(result, "Enable it"), command_in(result, "To disable it")
    ours = written(project, result, "/crontab").read_bytes().splitlines(keepends=True)[0]
    assert not table.exists()

    assert (project.shell(enable).code, table.read_bytes()) == (0, ours)
    theirs = b"MAILTO=me\n\n# caf\xe9\n0 1 * * * backup \\%s\n* * * * * other tick # dawnpatrol-my-widgets-00000000\n"
    table.write_bytes(theirs)
    for _ in range(2):
        assert (project.shell(enable).code, table.read_bytes()) == (0, theirs + ours)
    refusal.touch()
    assert "left as it is" in project.shell(enable).stderr
    assert table.read_bytes() == theirs + ours
    refusal.unlink()
    assert (project.shell(disable).code, table.read_bytes()) == (0, theirs)


@needs_systemd
def test_systemd_accepts_the_units_and_the_service_fires_a_routine(project, routines):
    project.write({".github/routines/hi.md": "---\nschedule: '* * * * *'\nrun: echo hi\ndeliver: ['${HOOK}']\n---\n"})
    result = init(project, "--heartbeat", "systemd", *LEAP_DAY)
    give_secrets(project, result, f"HOOK={routines.receiver.url}\n")

    done = started(project, exec_start(written(project, result, ".service")))

    assert (done.returncode, routines.texts) == (0, ["hi\n"]), done.stderr
    assert not (project.path / WORKFLOW).exists()


@slow
@needs_systemd
def test_under_systemd_a_long_routine_holds_up_no_other_and_a_failure_shows(project, tmp_path):
    # The service counts its minute in calls of `sleep 1`.
    program(tmp_path / "bin", "sleep", f"exec {shutil.which('sleep')} 0.04")
    project.env["PATH"] = f"{tmp_path / 'bin'}:{project.env['PATH']}"
    bodies = {"a-long": "until [ -e later ]; do sleep 1; done; touch outlasted; exit 3", "b-later": "touch later"}
    project.write(
        {
            f".github/routines/{n}.md": f"---\nschedule: '*/10 * * * *'\nrun: {b}\ntimeout: 40s\n---\n"
            for n, b in bodies.items()
        }
    )
    service = written(project, init(project, "--heartbeat", "systemd", *LEAP_DAY), ".service")

    done = started(project, exec_start(service))

    assert (project.path / "outlasted").exists()
    assert done.returncode == 1 and "exited with 3" in done.stderr


@slow
def test_clones_of_one_name_get_their_own_units_and_enabling_copies_them(project, tmp_path):
    other = Project.create(tmp_path / "elsewhere" / project.path.name, project.env, {"README.md": ""})
    program(tmp_path / "bin", "systemctl", f'echo "$*" >> {tmp_path / "calls"}')
    timers = []
    for clone in (project, other):
        clone.env["PATH"] = f"{tmp_path / 'bin'}:{clone.env['PATH']}"
        result = init(clone, "--heartbeat", "systemd")
        timers.append(written(clone, result, ".timer").name)
        assert clone.shell(command_in(result, "Enable it")).code == 0

    assert len(list(Path(project.env["HOME"]).glob(".config/systemd/user/dawnpatrol-my-widgets-*"))) == 4
    calls = [call for timer in timers for call in ("--user daemon-reload", f"--user enable --now {timer}")]
    assert (tmp_path / "calls").read_text().splitlines() == calls


@slow
def test_the_choice_is_remembered_until_another_is_made(project):
    init(project, "--heartbeat", "cron", "--cron", "* * * * 7")
    schedule = text_of(project, TRIAGE)
    again = init(project, "--cron", "0 5 * * *", "--force")
    assert (again["written"], text_of(project, TRIAGE)) == ([], schedule)
    assert "Edit that file" in again["warnings"][0]
    assert "--heartbeat actions" in project.run("init", "--yes", "--on-comment", expect=2).stderr

    moved = init(project, "--heartbeat", "actions", "--source", SOURCE)
    assert WORKFLOW in moved["written"] and "Disable the cron heartbeat" in " ".join(moved["todo"])
    assert init(project, "--on-comment")["written"] == [WORKFLOW]
    assert "still runs on Actions" in init(project, "--heartbeat", "systemd")["warnings"][0]


@slow
def test_on_actions_the_routines_get_their_workflow_and_the_skill_is_written_when_asked(project):
    assert init(project, "--heartbeat", "actions", "--source", SOURCE)["written"] == [CONFIG, WORKFLOW]
    project.write({".github/routines/one.md": "---\nschedule: '0 7 * * *'\nrun: date\n---\n"})
    assert init(project, "--skill")["written"] == [ROUTINES_WORKFLOW, ".claude/skills/dawnpatrol/SKILL.md"]
    assert init(project)["written"] == []


def test_an_environment_file_is_read_as_people_save_it(tmp_path):
    file = tmp_path / "secrets.env"
    lines = ["\ufeff# Mine", "", "export A = 'x y' # why", 'B="it\'s"', "C=https://h/p?a=1&b=$c#d ", "D=", "E=a=b"]
    file.write_bytes("\r\n".join(lines).encode())
    assert read_env_file(file) == {"A": "x y", "B": "it's", "C": "https://h/p?a=1&b=$c#d", "D": "", "E": "a=b"}
    file.write_text("A=1\nhunter2\n")
    with pytest.raises(UsageError, match="line 2") as refused:
        read_env_file(file)
    assert "hunter2" not in str(refused.value)


def test_a_routines_zone_is_spelled_as_inits_is():
    given = ("Asia/Bangkok", "utc", "europe/isle of man", "America/Port-au-Prince", "etc/gmt+7")
    assert " ".join(map(checked_zone, given)) == "Asia/Bangkok UTC Europe/Isle_of_Man America/Port-au-Prince Etc/GMT+7"
    for wrong, hint in (("Asia/Bankok", "Did you mean Asia/Bangkok"), ("localtime", "IANA"), ("../UTC", "IANA")):
        with pytest.raises(ValueError, match=hint):
            checked_zone(wrong)

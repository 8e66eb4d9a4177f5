"""What a `command` agent is given while it works, and when it is stopped."""

import pytest

from tests.support.fixing import GOOD, NO_BETTER, SOURCE, writes

TOKEN = "ghp_" + "a1B2" * 9
NOISY = "def slugify(title):\n    print('ghp_' + 'a1B2' * 9, 'line\\n' * 2_000, sep='\\n')\n    return title\n"


def test_each_answer_is_about_the_edits_of_that_moment(buggy, agent):
    (agent.home / "good.py").write_text(GOOD)
    (agent.home / "noisy.py").write_text(NOISY)
    steps = [
        f"cp .git/dawnpatrol-failure.txt {agent.home}",
        "echo '* @me' > CODEOWNERS; check 1; rm CODEOWNERS",
        f"cp {agent.home}/noisy.py {SOURCE}; check 2",
        f"cp {agent.home}/good.py {SOURCE}; check 3; check 4",
    ]
    check = f'check() {{ "$DAWNPATROL_CHECK" touch {agent.home}/ran; echo "exit $?"; }} > {agent.home}/$1'
    (buggy.path / "AGENTS.md").symlink_to("./docs/agents.md")
    config = agent.will({"shell": "\n".join([check, *steps])}, config="max_checks_per_attempt: 3\n")
    buggy.commit(config | {"docs/agents.md": "\ufeffUse no tabs.\r\n", "CLAUDE.md": "See the other file.\n"})
    lane = buggy.triage().only["lane"]
    protected, noisy, good, spent = ((agent.home / name).read_text() for name in "1234")
    assert all(text in protected for text in ("not run", "CODEOWNERS is a list of code owners", "exit 1"))
    assert all(text in noisy for text in ("The check failed", "[redacted]", "1 failed", "exit 1"))
    assert (TOKEN in noisy, len(noisy) < 12_100) == (False, True)
    assert good.startswith("The check passed.")
    assert good.endswith("0 runs left.\nexit 0\n")
    assert "no runs are left" in spent
    assert not (agent.home / "ran").exists()
    assert "'hello-world-' == 'hello-world'" in (agent.home / "dawnpatrol-failure.txt").read_text()
    assert "\n\nUse no tabs.\n" in agent.calls[0]["brief"]
    assert "See the other file" not in agent.calls[0]["brief"]
    assert (lane["verdict"], buggy.git("diff", "--name-only", "main", lane["branch"])) == ("proven", SOURCE)


def test_a_test_that_fails_only_among_the_others_is_checked_among_them_and_a_skip_is_no_pass(buggy, agent):
    leaky = GOOD.replace("title):", "title, seen=[]):\n    seen.append(1)").replace("title.", "title[len(seen) - 1 :].")
    skipping = "def slugify(title):\n    raise __import__('unittest').SkipTest\n"
    (agent.home / "skipping.py").write_text(skipping)
    check = f'"$DAWNPATROL_CHECK" >> {agent.home}/answers; echo "exit $?" >> {agent.home}/answers'
    shell = f"{check}; cp {agent.home}/skipping.py {SOURCE}; {check}; git checkout {SOURCE}"
    buggy.commit({SOURCE: leaky} | agent.will({"shell": shell}, config="max_attempts_per_lane: 1\n"))
    buggy.triage()
    unchanged, skipped, _ = (agent.home / "answers").read_text().split("\nexit 1\n")
    assert unchanged.startswith("The check failed, with exit code 1.")
    assert "this was skipped, and only a pass counts" in skipped


def test_a_repeated_patch_ends_the_lane(buggy, agent):
    config = "stall_threshold: 5\nmax_checks_per_attempt: 0\n"
    buggy.commit(agent.will(writes(NO_BETTER), writes(NO_BETTER), writes(GOOD), config=config))
    assert (buggy.triage().only["state"], len(agent.calls)) == ("stalled", 2)
    assert "repeated a patch" in (buggy.path / "LOOP_STATE.md").read_text()
    assert "DAWNPATROL_CHECK" not in str(agent.calls[0])


@pytest.mark.slow
def test_a_check_that_hangs_ends_with_the_lanes_time(buggy, agent):
    step = writes("import time\ntime.sleep(500)\n", shell='"$DAWNPATROL_CHECK"')
    buggy.commit(agent.will(step, config="max_lane_duration: 20s\n"))
    finding = buggy.triage().only
    assert (finding["state"], finding["lane"]["verdict"], len(agent.calls)) == ("stalled", None, 1)

"""What a runner is told to fetch."""

from pathlib import Path

import pytest

from lanes.replay.toolchains.fetching import plan_fetching
from lanes.replay.toolchains.request import ToolRequest

FOLDER = Path("/temp")


def test_the_set_up_actions_get_every_python_and_java_and_the_last_of_the_others():
    versions = [("python", "3.13t"), ("python", "pypy@3.10"), ("python", ""), ("node", "20"), ("node", "lts/*")]
    requests = [ToolRequest(*each) for each in [*versions, ("go", ""), ("java", "8")]]
    plan = plan_fetching([*requests, ToolRequest("java", "21", {"distribution": "zulu"})], [], FOLDER)
    assert plan.inputs == {"python": "3.13t\npypy3.10", "node": "lts/*", "java": "8\n21", "java-distribution": "zulu"}
    assert (plan.installs, plan.left_out) == ([], [])


@pytest.mark.parametrize(
    ("written", "given"),
    [(">=3.9, <4", ">=3.9 <4"), ("~=3.10", "^3.10"), ("~=3.10.2,!=3.10.7", "~3.10.2"), ("cpython-3.12", "3.12")],
)
def test_a_python_range_is_respelled_for_its_action(written, given):
    assert plan_fetching([ToolRequest("python", written)], [], FOLDER).inputs == {"python": given}


@pytest.mark.parametrize(
    ("tool", "version", "package"),
    [
        ("uv", "", "uv"), ("uv", "latest-known", "uv"), ("uv", "0.5.9", "uv==0.5.9"), ("uv", "0.5.x", "uv==0.5.*"),
        ("uv", "^0.5.1", "uv~=0.5.1"), ("uv", ">=0.5 <0.7", "uv>=0.5,<0.7"), ("uv", ">=0.5, <0.7", "uv>=0.5, <0.7"),
        ("pnpm", "", "pnpm@latest"), ("pnpm", "9", "pnpm@9"), ("pnpm", "10.4.1+sha512." + "a" * 128, "pnpm@10.4.1"),
    ],
)  # fmt: skip
def test_uv_and_pnpm_come_from_their_registries(tool, version, package):
    (install,) = plan_fetching([ToolRequest(tool, version)], [], FOLDER).installs
    assert (install.commands[0][-1], install.programs.is_relative_to(FOLDER / tool)) == (package, True)


def test_rust_comes_with_its_components():
    (install,) = plan_fetching([ToolRequest("rust", "1.75", {"components": "clippy,rustfmt"})], [], FOLDER).installs
    assert " ".join(*install.commands) == (
        "rustup toolchain install 1.75 --profile=minimal --no-self-update --component=clippy,rustfmt"
    )


def test_what_is_not_a_plain_name_or_version_is_left_out():
    requests = [
        ToolRequest("node", "20\ngo=1"),
        ToolRequest("python", "${{ secrets.X }}"),
        ToolRequest("go", "1" * 101),
        ToolRequest("java", "21", {"distribution": "a b"}),
        ToolRequest("rust", "--force"),
        ToolRequest("rust", "stable", {"components": "clippy,-v"}),
        ToolRequest("pnpm", "someone/fork"),
        ToolRequest("uv", "1 @ file"),
    ]
    packages = ["-oDebug=1", "./own.deb", "sudo-", "lib*", "g++", "libc6:i386"]
    plan = plan_fetching(requests, packages, FOLDER)
    (apt,) = plan.installs
    assert (plan.inputs, len(plan.left_out)) == ({}, len(requests) + 4)
    assert apt.commands[1][-3:] == ("--no-remove", "g++", "libc6:i386")

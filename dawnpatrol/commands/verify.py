import sys
from dataclasses import replace
from pathlib import Path

import click

from dawnpatrol.commands.helpers.job_options import commit_named, job_options, replay_from_options
from dawnpatrol.commands.helpers.options import FILE_OR_STDIN, DurationType, json_option, repository_here
from dawnpatrol.views import output
from gateways import sandbox
from gateways.clock import Deadline
from gateways.errors import UsageError
from gateways.files import open_seekable
from gateways.secrets import redact
from lanes.checkout import CheckoutFactory
from lanes.checkout.runners import RUNNERS
from lanes.flaky.conditions import guess_test_command
from lanes.replay.checkout import ReplayFactory
from lanes.verifier import Verifier
from lanes.work.check_command import suite_command
from state.config.project import CONFIG_PATH, load_config
from state.markup import one_line
from state.models.reading import Tally
from state.models.receipt import Receipt, VerifyTarget

_MAX_PATCH_BYTES = 64 << 20
_MEANINGS = {
    "proven": "red on the base, green with the patch, and nothing else broke",
    "suspect": "read the warnings before you trust it",
    "unverified": "the checks here could not judge it",
    "rejected": "see the reasons below",
}


@click.command()
@click.option("--patch", "file", required=True, type=FILE_OR_STDIN, help="A diff, or - for stdin.")
@click.option("--test", "tests", multiple=True, metavar="ID", help="A test to turn green. Default: the whole command.")
@click.option("--base", default="HEAD", show_default=True, metavar="REV", help="The commit that the patch applies to.")
@click.option("--command", metavar="CMD", help="The check to run. Default: `test` in the config, or a guess.")
@click.option(
    "--flaky", is_flag=True, help="The test fails only sometimes, or only under --command, as `dawnpatrol flaky` found."
)
@job_options
@click.option("--max-duration", type=DurationType(), help="Stop after this long, such as 10m.")
@json_option
def verify(
    file: Path,
    tests: tuple[str, ...],
    base: str,
    command: str | None,
    flaky: bool,
    workflow: str | None,
    job: str | None,
    step: str | None,
    max_duration: float | None,
    as_json: bool,
) -> None:
    """Prove that a patch fixes a failing test. It works in a checkout of its own, and exits 0 only for `proven`.

    \b
    Examples:
      dawnpatrol verify --patch fix.diff --test tests/test_slug.py::test_accents
      git diff | dawnpatrol verify --patch - --command "ruff check ."
      git diff | dawnpatrol verify --patch - --workflow ci.yml --job lint
      git diff | dawnpatrol verify --patch - --flaky --test t.py::test_b --command "pytest t.py::test_a t.py::test_b"
    """
    patch = _read_patch(file)
    tests = tuple(dict.fromkeys(test.strip() for test in tests))
    if bad := [test for test in tests if not test or test.startswith("-")]:
        raise UsageError(f"--test {bad[0]!r} is not a test's id", "Give the id as the runner prints it.")
    if flaky and not tests:
        raise UsageError("--flaky needs --test", "Name the test, and give a --command if it needs one.")
    repository = repository_here()
    commit, config = commit_named(repository, base), load_config(repository.root)
    deadline = Deadline(config.max_duration if max_duration is None else max_duration)
    checkouts = CheckoutFactory(repository.until(deadline), config, deadline, confined=not sandbox.why_unavailable())
    target = VerifyTarget(command=(command or "").strip() or None, tests=tests)
    # A command that picks the test itself, as those from `dawnpatrol flaky` do, shows how to make it fail.
    target = target.but(is_flaky=flaky or (len(tests) == 1 and "::" in tests[0] and tests[0] in (command or "")))
    if not (workflow or job or step):
        receipt = _by_command(checkouts, commit, target, patch, as_json=as_json)
    elif command and not flaky:
        raise UsageError("--command and --job both name the check", "Give one of them.")
    else:
        replay = replay_from_options(checkouts.repository, config, commit, workflow, job, step)
        with checkouts.sharing_set_up() as plain, ReplayFactory.open(plain, replay) as replaying:
            in_job = replay.as_target(target)
            if flaky:
                in_job = in_job.but(command=target.command or _alone(replay.command, tests))
            receipt = Verifier(replaying.for_any_test_command() if flaky else replaying, commit, in_job).verify(patch)
    if as_json:
        output.print_json(_redacted(receipt.model_dump(mode="json")))
    else:
        _print(receipt)
    sys.exit(0 if receipt.verdict == "proven" else 1)


def _by_command(
    checkouts: CheckoutFactory, commit: str, target: VerifyTarget, patch: bytes, *, as_json: bool
) -> Receipt:
    config = checkouts.config
    command = target.command or suite_command(None, config, checkouts.repository.root)
    if command is None:
        raise UsageError("There is no test command", f"Give --command or --job, or set `test` in {CONFIG_PATH}.")
    if why := sandbox.why_unavailable():
        output.say(f"Warning: The patch's code runs unconfined, with your rights. {why}", aside=as_json)
    if target.is_flaky:
        # The failing command runs few tests, so the suite must be compared too.
        suite = config.test or guess_test_command(checkouts.repository.root, target.tests[0])
        config, command = config.but(test=suite), target.command or _alone(command, target.tests)
    # Listed as a check, so that the checkout is built with the Python that the command names.
    checkouts = replace(checkouts, config=config.but(checks=config.checks | {"verify": command}))
    with checkouts.sharing_set_up() as sharing:
        return Verifier(sharing, commit, target.but(command=command)).verify(patch)


def _alone(suite: str, tests: tuple[str, ...]) -> str:
    """Return a command for just these tests, or the suite's if its runner is not known."""
    return str(next(filter(None, (runner.select(suite, tests) for runner in RUNNERS.values())), suite))


def _read_patch(file: Path) -> bytes:
    with open_seekable(file, "patch") as source:
        patch = source.read(_MAX_PATCH_BYTES + 1)
    if len(patch) > _MAX_PATCH_BYTES:
        raise UsageError(f"The patch {file} is larger than {_MAX_PATCH_BYTES >> 20} MB", "Give a smaller one.")
    return patch


def _redacted(value: object) -> object:
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item) for item in value]
    return redact(value) if isinstance(value, str) else value


def _print(receipt: Receipt) -> None:
    output.say(f"{receipt.verdict}: {_MEANINGS[receipt.verdict]}.\n")
    for check in sorted(receipt.checks, key=lambda check: (check.result == "ok", not check.is_note)):
        output.say(f"  {'note' if check.is_note else check.result:<10}  {check.name}: {one_line(check.detail, 1000)}")
        place = ":".join(str(part) for part in (check.path, check.line) if part)
        if place or check.code:
            output.say(" " * 16 + one_line(": ".join(filter(None, (place, check.code))), 400))
    facts = {
        "Base": receipt.base[:12],
        "Commands": "; ".join(receipt.commands),
        "Before": receipt.before + _suite(receipt.suite_before),
        "After": receipt.after + _suite(receipt.suite_after),
        "Also fixed": ", ".join(receipt.also_fixed),
        "Ran on": f"{receipt.platform}, {'confined' if receipt.confined else 'unconfined'}, in {receipt.seconds} s",
    }
    output.say()
    for name, fact in facts.items():
        if fact:
            output.say(f"  {name:<10}  {one_line(fact, 400)}")


def _suite(tally: Tally | None) -> str:
    return f"; suite: {tally.passed} passed, {tally.failed} failed, {tally.skipped} skipped" if tally else ""

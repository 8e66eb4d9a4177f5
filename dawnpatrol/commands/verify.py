import sys
from pathlib import Path

import click

from dawnpatrol.commands.helpers.options import FILE_OR_STDIN, DurationType, json_option, repository_here
from dawnpatrol.views import output
from gateways import sandbox
from gateways.clock import Deadline
from gateways.errors import UsageError
from gateways.files import open_seekable
from gateways.secrets import redact
from lanes.checkout import CheckoutFactory
from lanes.verifier import Verifier
from lanes.work.check_command import check_command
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
@click.option("--max-duration", type=DurationType(), help="Stop after this long, such as 10m.")
@json_option
def verify(
    file: Path, tests: tuple[str, ...], base: str, command: str | None, max_duration: float | None, as_json: bool
) -> None:
    """Prove that a patch fixes a failing test. It works in a checkout of its own, and exits 0 only for `proven`.

    \b
    Examples:
      dawnpatrol verify --patch fix.diff --test tests/test_slug.py::test_accents
      git diff | dawnpatrol verify --patch - --command "ruff check ."
    """
    patch = _read_patch(file)
    tests = tuple(dict.fromkeys(test.strip() for test in tests))
    if bad := [test for test in tests if not test or test.startswith("-")]:
        raise UsageError(f"--test {bad[0]!r} is not a test's id", "Give the id as the runner prints it.")
    repository = repository_here()
    commit = repository.git.commit_of(base)
    if commit is None:
        raise UsageError(f"There is no commit {base!r} here", "Commit or fetch it, or name another with --base.")
    config = load_config(repository.root)
    command = (command or "").strip() or check_command(None, config, repository.root)
    if command is None:
        raise UsageError("There is no test command", f"Give --command, or set `test` in {CONFIG_PATH}.")
    # Listed as a check, so that the checkout is built with the Python that the command names.
    config = config.but(checks=config.checks | {"verify": command})
    deadline = Deadline(config.max_duration if max_duration is None else max_duration)

    why_unconfined = sandbox.why_unavailable()
    warning = why_unconfined and f"The patch's code runs unconfined, with your rights. {why_unconfined}"
    if warning:
        output.say(f"Warning: {warning}", aside=as_json)
    checkouts = CheckoutFactory(repository.until(deadline), config, deadline, confined=not why_unconfined)
    receipt = Verifier(checkouts, commit, VerifyTarget(command=command, tests=tests)).verify(patch)
    if as_json:
        output.print_json(_redacted(receipt.model_dump(mode="json")))
    else:
        _print(receipt)
    sys.exit(0 if receipt.verdict == "proven" else 1)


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
    for check in sorted(receipt.checks, key=lambda check: check.result == "ok"):
        output.say(f"  {check.result:<10}  {check.name}: {one_line(check.detail, 1000)}")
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

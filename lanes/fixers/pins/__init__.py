"""Hold back a dependency whose release is proven to be the cause, as a stop-gap."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from posixpath import basename

from gateways.files import is_real_file
from gateways.message import Message
from lanes.checkout import Checkout
from lanes.drift.python_packages import python_packages
from lanes.fixers.pins import lock_files, npm
from lanes.fixers.pins.choices import DependencyFiles, choices
from lanes.fixers.pins.pin import Pin, pin_for
from lanes.fixers.pins.python.used_files import may_hold_dependencies
from lanes.fixers.pins.set_up_use import SetUpUse
from lanes.fixers.pins.text_file import TextFile
from lanes.fixers.task import FixTask
from lanes.verifier.inspection.git_tree import GitTree
from state.markup import one_line
from state.models.work import Attempt, PatchOrigin

_MOST_FILE_BYTES = 200_000
_NO_BOUND = "No pin was drafted: only a package from PyPI or npm that moved between two releases can be pinned."
_NO_PLACE = (
    "No pin was drafted: set-up reads no dependency file that can hold one. Add it where the package is installed."
)


def try_pin(task: FixTask) -> None:
    cause, revision = task.cause, task.order.finding.work.revision
    if not (cause and cause.kind == "dependency" and cause.proven and cause.packages):
        return
    # A pin is no answer to a review, or to a CI failure on the draft.
    if revision and revision.kind != "conflict":
        return
    if not (pins := list(filter(None, map(pin_for, cause.packages)))):
        _give_up(task, "a pin", _NO_BOUND)
        return
    if not (patches := _patches(task, pins)):
        _give_up(task, f"the pin {_listed(pins)}", _NO_PLACE)
    for patch, origin, paths in patches:
        attempt = Attempt(fixer=one_line(f"the pin {origin.name} in {' and '.join(paths)}"), outcome="no-change")
        task.submit(attempt, patch, origin=origin)
        if task.progress.has_patch:
            return


def _give_up(task: FixTask, fixer: str, why: str) -> None:
    task.submit(Attempt(fixer=fixer, outcome="no-change", note=why), b"")
    if not task.progress.status.note:
        task.progress.status = replace(task.progress.status, note=Message(why))


def _patches(task: FixTask, pins: Sequence[Pin]) -> list[tuple[bytes, PatchOrigin, list[str]]]:
    tree, patches = GitTree(task.context.repository.git, task.verifier.base), []
    with task.verifier.checkouts.checkout(task.verifier.base) as checkout:
        checkout.set_up()
        commands = "\n".join([*checkout.set_up_scripts, task.target.command or ""])
        use = SetUpUse(frozenset(path for each in checkout.set_up_commands() for path in each.read), commands)
        checkout.tree.switch(task.verifier.base)
        files = _dependency_files(tree, use, checkout)
        environments = python_packages(checkout) if any(pin.registry == "pypi" for pin in pins) else []
        installed = {name: requires for each in environments for name, requires in each.requirements().items()}
        texts = {path: file.text for path, file in files.items()}
        for choice in choices(pins, DependencyFiles(texts, use, installed, tree.paths)):
            contents = {path: files[path].content_with(text) for path, text in choice.texts.items()}
            patch, stale_lock = patch_with_lock_files(checkout, contents)
            origin = PatchOrigin(kind="pin", name=_listed(choice.pins), stale_lock=stale_lock)
            patches.append((patch, origin, list(choice.texts)))
    return patches


def _dependency_files(tree: GitTree, use: SetUpUse, checkout: Checkout) -> dict[str, TextFile]:
    paths = (path for path in tree.paths if npm.is_dependency_file(path) or may_hold_dependencies(path, use))
    # We are not confined, so we must not write through a link.
    plain = [path for path in paths if is_real_file(checkout.path / path)]
    files = {}
    for path, content in tree.read_many(plain).items():
        if len(content) <= _MOST_FILE_BYTES:
            with suppress(UnicodeError):
                files[path] = TextFile.of(content)
    return files


def patch_with_lock_files(checkout: Checkout, contents: Mapping[str, bytes]) -> tuple[bytes, str]:
    """Return the patch that writes these files and updates their lock files, and the name of one that stays stale."""
    stale = ""
    _write_only(checkout, contents)
    for path, tool in lock_files.lock_files_of(contents, set(checkout.tree.tracked())).items():
        if (content := lock_files.updated(checkout, path, tool)) is None:
            stale = basename(path)
        else:
            contents = {**contents, path: content}
        _write_only(checkout, contents)
    return checkout.tree.changes(), stale


def _write_only(checkout: Checkout, contents: Mapping[str, bytes]) -> None:
    """Undo what set-up or a tool changed, such as upgrades in a lock file, and write these files."""
    checkout.tree.switch(checkout.tree.commit)
    for path, content in contents.items():
        (checkout.path / path).write_bytes(content)


def _listed(pins: Sequence[Pin]) -> str:
    return one_line(" and ".join(map(str, pins)), 200)

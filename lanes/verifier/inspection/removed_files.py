"""Detect a patch that passes a linter, a type checker or a build by removing the file that it objects to."""

import re
from collections.abc import Iterator

from lanes.verifier.inspection.change import FileChange
from lanes.verifier.inspection.lexed_test_edits import code_lines
from lanes.verifier.inspection.patch import Patched
from lanes.verifier.inspection.sign import Sign
from lanes.verifier.inspection.signs.changed_file import is_source
from lanes.verifier.inspection.tokens import lex
from state.models.receipt import Check


def removed_failing_files(patched: Patched, output: str) -> Iterator[Check]:
    """Object to each source file that the base's `output` names, and whose code is gone."""
    for change in patched.changes:
        is_named = re.search(rf"(?<![\w.-]){re.escape(change.name)}(?!\w)", output)
        if is_named and is_source(change.path) and _is_removed(change):
            detail = f"The check objects to {change.path}, and the patch deletes, renames or empties it."
            yield Sign("failing-file-removed", detail).found_in(change)


def _is_removed(change: FileChange) -> bool:
    """A file that held only imports may be emptied, as a linter's fix mode does."""
    if change.new is None:
        return True
    had_code, has_code = (code_lines(lex(change.path, text), []) for text in (change.old_text, change.new_text))
    return not has_code and any(line[0].text != "from" for line in had_code)

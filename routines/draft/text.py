"""Name a routine's branch, and write its commit's message and its draft. The output is outside text."""

import re

from lanes.core.commits import ChangedFile
from lanes.publish.receipt_text import as_table, headline, receipt_rows
from routines.delivery.messages import OutgoingMessage, cut_notice, fitted, missing_notice
from routines.delivery.senders.issue import wrapped_block
from state.markup import code, commit_text, first_few, folded, inline, printable, prose
from state.models.base import short_digest
from state.models.receipt import Receipt

_LONGEST_TITLE = 120
_MOST_BYTES, _MOST_LINES = 30_000, 1000
"""GitHub takes 65,536 characters, and the marker has six for each line."""
_MOST_CHECKS = 20


def branch_name(prefix: str, routine: str, subject: str = "") -> str:
    """Name a branch that no other routine or subject has, also where names ignore case."""
    plain = "-".join(re.findall(r"[a-z0-9_]+", f"{routine} {subject}".lower()))[:60].rstrip("-")
    if plain == routine and not subject:
        return prefix + plain
    return f"{prefix}{plain or 'x'}--{short_digest(f'{routine} {subject}')[:8]}"


def title_of(message: OutgoingMessage) -> str:
    first = re.sub(r"^#+ ", "", _parts(message)[0])
    return commit_text(first, _LONGEST_TITLE) or commit_text(f"Update from {message.routine}", _LONGEST_TITLE)


def commit_message(message: OutgoingMessage) -> str:
    return (
        f"{title_of(message)}\n\n{commit_text(f'Made by the routine {message.routine}, in run {message.run_id}.', 200)}"
    )


def description(message: OutgoingMessage, receipt: Receipt, files: list[ChangedFile]) -> str:
    lines = _parts(message)[1].split("\n")
    text, was_cut = fitted("\n".join(lines[:_MOST_LINES]), wrapped_block, _MOST_BYTES)
    about = f", for {code(message.subject)}" if message.subject.strip() else ""
    approver = f" Approved by {inline(str(by))}." if (by := message.fields.get("approved_by")) else ""
    passed = [check for check in receipt.checks if check.result == "ok" and not check.is_note][:_MOST_CHECKS]
    details = [as_table(receipt_rows(receipt)), "\n".join(f"- {prose(check.detail, 400)}" for check in passed)]
    parts = [
        text if any(lines) else "",
        inline(cut_notice(message)) if was_cut or lines[_MOST_LINES:] else "",
        inline(missing_notice(message), 1000),
        *headline(receipt),
        f"**This changes:** {first_few([_file(file) for file in files], 10)}",
        folded("The verifier's receipt", list(filter(None, details))),
        f"From the routine {code(message.routine)}{about}, in run {code(message.run_id)}.{approver} Later runs update "
        "this draft until you push to it or mark it ready. If you close it, this change is not proposed again.",
    ]
    return "\n\n".join(filter(None, parts))


def _parts(message: OutgoingMessage) -> tuple[str, str]:
    first, _, rest = printable(message.text).strip().partition("\n")
    return first, rest.strip("\n")


def _file(file: ChangedFile) -> str:
    return code(file.path) + (f" (+{file.lines[0]} -{file.lines[1]})" if file.lines else "")

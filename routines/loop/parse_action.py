"""Decide what the words after `loop` mean. Text that might be prose is never taken for a command."""

import difflib
import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from gateways.errors import UsageError
from routines.loop.instructions import find_loop_file, find_skill
from state.config.catalog import Catalog
from state.config.project import CONFIG_PATH
from state.config.routine_files import FOLDER
from state.models.run_record import TRIAGE
from state.models.task import TaskAction

_WORDS_OF_PROSE = re.compile(
    r"(?i)a|an|the|my|our|your|me|it|its|this|that|these|those|is|are|was|has|have|if|whether|when|why|what|how"
    r"|sure|please|and|or|of|to|for|with|about|any|every"
)
_ALSO_ENGLISH = re.compile(
    r"cancel|cat|clear|compare|convert|cut|diff|dig|expand|file|find|go|import|install|join|kill|last|link|look|mail"
    r"|make|open|patch|ping|print|reboot|rename|reset|say|shutdown|sleep|sort|split|sync|tail|test|time|touch|wait"
    r"|watch|which|who|write|yes"
)


def action_for(words: Sequence[str], root: Path, catalog: Catalog, *, has_agent: bool, is_once: bool) -> TaskAction:
    text = " ".join(words).strip()
    if not text and is_once:
        return TaskAction(kind="reminder", text="Time is up.")
    if not text:
        return TaskAction(kind="loop.md") if find_loop_file(root) else TaskAction(kind="routine", text=TRIAGE)
    name = text.removeprefix(f"{FOLDER.as_posix()}/").removesuffix(".md")
    if name in catalog.routines or name in catalog.broken:
        return TaskAction(kind="routine", text=name)
    first = text.split()[0]
    if first.startswith("/") and find_skill(root, first[1:]):
        return TaskAction(kind="skill", text=text)
    if is_once:
        return TaskAction(kind="reminder", text=text)
    command = text if len(words) == 1 else shlex.join(words)
    if (not has_agent or "/" in first) and _is_a_command(command):
        return TaskAction(kind="command", text=command)
    if re.fullmatch(r"/[^/]+", first):
        # There is no such skill. Loading it raises the error, which lists the paths.
        return TaskAction(kind="skill", text=text)
    if first.startswith(("./", "../", "/", "~/")):
        remedy = "If it is a command, check that the file is there and executable, or say so with --run. Else --prompt."
        raise UsageError(f"It is not clear what {text!r} is", remedy)
    if text == first and (nearest := difflib.get_close_matches(text, [*catalog.routines, *catalog.broken], 1, 0.75)):
        raise UsageError(f"There is no routine `{text}`", f"Did you mean `{nearest[0]}`? For a prompt, use --prompt.")
    if has_agent:
        return TaskAction(kind="prompt", text=text)
    raise UsageError(
        f"{text!r} is no routine, does not read as a command, and there is no agent to take it as a prompt",
        f"For a command, use --run. For a prompt, pass --agent, or set `agent` in {CONFIG_PATH}. "
        f"The routines are: {', '.join(catalog.routines)}.",
    )


def _is_a_command(text: str) -> bool:
    unquoted = re.sub(r"""(?<![^\s=])(?:"[^"]*"|'[^']*')""", "''", text)
    try:
        words = shlex.split(text)
    except ValueError:
        return False
    program = next((word for word in words if not re.match(r"[A-Za-z_]\w*=", word)), "")
    if program != "cd" and not shutil.which(re.sub(r"^~(?=/)", lambda _: str(Path.home()), program)):
        return False
    if program in ("echo", "printf"):
        return True
    is_sentence = len(words) > 2 and all(word.rstrip(".,!?").isalpha() for word in words)
    has_prose = any(_WORDS_OF_PROSE.fullmatch(word) for word in unquoted.split()[1:])
    return not has_prose and not (is_sentence and _ALSO_ENGLISH.fullmatch(program.lower()))

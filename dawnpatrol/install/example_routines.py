"""Copy an example routine into a project, with its scripts, its cases and the stages before it."""

import re
from dataclasses import dataclass
from pathlib import Path

from gateways.errors import UsageError
from gateways.files import as_text, write_atomically
from state.config.routine_files import FOLDER, cases_folder

_IN_WHEEL = Path(__file__).with_name("examples")
EXAMPLES = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2] / "examples"
_NEEDS = {"{}.md": r"(?m)^after: (\S+)", "scripts/{}.py": r"(?m)(?:scripts/|^from )(\w+)(?:\.py| import)"}


@dataclass(frozen=True)
class CopiedExample:
    written: list[str]
    kept: list[str]
    """Files that were there, with other content."""


def example_names() -> list[str]:
    return sorted(file.stem for file in EXAMPLES.glob("*.md") if file.stem != "README")


def copy_example(name: str, root: Path) -> CopiedExample:
    """Write the files that the project lacks. One that it has is never replaced."""
    if name not in example_names():
        raise UsageError(f"There is no example routine `{name}`", f"Choose one of: {', '.join(example_names())}.")
    written, kept = [], []
    for file in _files_of(name):
        path, content = FOLDER / file.relative_to(EXAMPLES), file.read_bytes()
        if not (root / path).exists():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(root / path, content)
            written.append(path.as_posix())
        elif as_text((root / path).read_bytes()) != as_text(content):
            kept.append(path.as_posix())
    return CopiedExample(written, kept)


def _files_of(name: str) -> list[Path]:
    files = [EXAMPLES / f"{name}.md"]
    for file in files:  # It grows by what each file names.
        text = file.read_text(encoding="utf-8")
        named = (EXAMPLES / path.format(word) for path, pattern in _NEEDS.items() for word in re.findall(pattern, text))
        files += [path for path in dict.fromkeys(named) if path.is_file() and path not in files]
    return [*files, *sorted((EXAMPLES / cases_folder(name).name).glob("[!.]*"))]

"""Where routines are written."""

from pathlib import Path

FOLDER = Path(".github/routines")


def path_of(name: str) -> str:
    return f"{FOLDER.as_posix()}/{name}.md"


def cases_folder(name: str) -> Path:
    return FOLDER / f"{name}.cases"


def routine_files(root: Path) -> list[Path]:
    # Editors and macOS leave hidden copies beside a file.
    files = (root / FOLDER).glob("*.[mM][dD]")
    return sorted(file for file in files if not file.name.startswith(".") and file.stem.upper() != "README")

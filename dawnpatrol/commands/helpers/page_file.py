"""Write the HTML page that --out names."""

from pathlib import Path

from gateways.errors import UsageError
from gateways.files import write_atomically


def check_page_path(path: Path | None) -> None:
    """Refuse a path that is no file, before any work is done."""
    if path and path.exists() and not path.is_file():
        raise UsageError(f"{path} is not a file", "Give --out a file's name, such as site/index.html.")


def write_page(path: Path, html: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, html)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}", "Name another file with --out.") from error

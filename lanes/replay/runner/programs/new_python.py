"""Make a writable Python installation with no package but pip, as a set-up action gives. Run by the Python to copy.

It is no virtual environment, since tools such as `uv pip install --system` pass over those.
"""

import sys
from pathlib import Path
from shutil import copy2
from sysconfig import get_path

_LEFT_OUT = ("site-packages", "dist-packages", "EXTERNALLY-MANAGED", "sitecustomize.py", "__pycache__")


def main(prefix: Path) -> None:
    """Write the installation, and print the wheels that give it pip."""
    base, library = Path(sys.base_prefix), Path(get_path("stdlib"))
    own_library = prefix / library.relative_to(base)
    (own_library / "site-packages").mkdir(parents=True)
    for entry in library.iterdir():
        if entry.name not in _LEFT_OUT:
            (own_library / entry.name).symlink_to(entry)
    for shared in (
        (*library.parent.glob("*.so*"), *base.glob("include")) if base != Path("/usr") else [base / "include"]
    ):
        (prefix / shared.relative_to(base)).symlink_to(shared)
    (prefix / "bin").mkdir()
    # A copy, since Python finds its packages from where its program really is.
    name = "python{}.{}".format(*sys.version_info)
    copy2(str(Path(sys.executable).resolve()), str(prefix / "bin" / name))
    for other in ("python", "python3"):
        (prefix / "bin" / other).symlink_to(name)
    wheels = sorted(library.glob("ensurepip/_bundled/*.whl")) or Path("/usr/share/python-wheels").glob("*.whl")
    print(*sorted(wheel for wheel in wheels if wheel.name.startswith(("pip-", "setuptools-"))))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

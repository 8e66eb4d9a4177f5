"""Order a lane's `sys.path` at start-up: the checkout's code, then the lane's packages, then the user's."""

# Importing pathlib would slow every start.
# ruff: noqa: PTH110, PTH112, PTH118, PTH120, PTH123, PTH208

from __future__ import annotations

import os
import site
import sys

_arranged: list[str] = []


def arrange(checkout: str, mains: list[str], sites: list[str], last: list[str]) -> None:
    own = os.path.dirname(__file__)
    if _arranged:  # `site` reads a virtual environment's .pth files twice.
        return
    _arranged.append(own)

    def moved(path: str) -> str:
        """Point an editable install of the main checkout at this one."""
        if any(_is_under(path, folder) for folder in (own, checkout, *sites)):
            return path
        return next((checkout + path[len(main) :] for main in mains if _is_under(path, main)), path)

    finders, known = list(sys.meta_path), len(sys.path)
    for folder in sites:
        site.addsitedir(folder)
        # `site` leaves out a folder that is not there, and the sandbox hides the main checkout.
        sys.path.extend(entry for entry in _listed_in(folder) if moved(entry) != entry)
    inherited = sys.path[known:]
    editable = [moved(entry) for entry in inherited if moved(entry) != entry]
    sys.path[known:] = [entry for entry in inherited if moved(entry) == entry] + last

    for finder in [finder for finder in sys.meta_path if finder not in finders]:
        module = sys.modules.get(finder.__module__)
        # setuptools' table, or that of `editables`, which Hatch and PDM use.
        table = getattr(module, "MAPPING", None) or getattr(finder, "_redirections", None)
        if table:
            table.update({name: moved(path) for name, path in table.items()})
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = map(moved, paths)
        elif "editable" in finder.__module__:
            sys.meta_path.remove(finder)

    # Also ahead of a copy that `pip install .` made, which no patch would reach.
    roots = [
        root for root in dict.fromkeys([*editable, os.path.join(checkout, "src"), checkout]) if os.path.isdir(root)
    ]
    at = sys.path.index(own) if own in sys.path else known
    sys.path[at:at] = [root for root in roots if not _is_compiled_into(own, root) and not _is_package(root, editable)]


def _is_under(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def _listed_in(folder: str) -> list[str]:
    entries: list[str] = []
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        if name.endswith(".pth") and not name.startswith("."):
            with open(os.path.join(folder, name), errors="replace") as lines:
                paths = [line.rstrip() for line in lines if line.strip() and not line.startswith(("#", "import"))]
            entries += [os.path.normpath(os.path.join(folder, path)) for path in paths]
    return entries


def _is_package(root: str, editable: list[str]) -> bool:
    return root not in editable and os.path.exists(os.path.join(root, "__init__.py"))


def _is_compiled_into(own: str, root: str) -> bool:
    """Tell whether the package was installed with compiled parts, and so works only from there."""
    copies = (os.path.join(own, name) for name in os.listdir(root))
    return any(name.endswith(".so") for copy in copies for _, _, names in os.walk(copy) for name in names)

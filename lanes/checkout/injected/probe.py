"""Print what an interpreter is and what is installed for it."""

import sys


def describe() -> None:
    # The current folder is the project's, and none of its code may run here.
    sys.path[:] = [entry for entry in sys.path if entry]
    import glob
    import json
    import os
    import site
    from importlib.util import find_spec

    sites = [site.getusersitepackages(), *site.getsitepackages()]
    wheels = os.path.join(os.path.dirname(os.__file__), "ensurepip", "_bundled", "pip-*.whl")  # noqa: PTH118, PTH120
    description = {
        "executable": sys.executable,
        "prefix": sys.prefix,
        "base_prefix": sys.base_prefix,
        "version": list(sys.version_info[:3]),
        "library": os.path.basename(os.path.dirname(os.__file__)),  # noqa: PTH119, PTH120
        "sites": [entry for entry in sys.path if entry in sites],
        "search_path": sys.path,
        "has_pytest": find_spec("pytest") is not None,
        "pip_wheels": [] if find_spec("pip") else glob.glob(wheels),  # noqa: PTH207
    }
    print(json.dumps(description))


if __name__ == "__main__":
    describe()

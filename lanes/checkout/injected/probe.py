"""Print what an interpreter is and what is installed for it."""

import sys


def describe() -> None:
    # The current folder is the project's, and none of its code may run here.
    sys.path[:] = [entry for entry in sys.path if entry]
    import glob
    import json
    import os
    import site
    import sysconfig
    from importlib.util import find_spec

    sites = [site.getusersitepackages(), *site.getsitepackages()]
    library = os.path.dirname(os.__file__)  # noqa: PTH120
    wheels = (sysconfig.get_config_var("WHEEL_PKG_DIR") or library + "/ensurepip/_bundled") + "/pip-*.whl"
    is_managed = sys.prefix == "/usr" or os.path.exists(library + "/EXTERNALLY-MANAGED")  # noqa: PTH110
    description = {
        "executable": sys.executable,
        "prefix": sys.prefix,
        "base_prefix": sys.base_prefix,
        "version": list(sys.version_info[:3]),
        "library": os.path.basename(library),  # noqa: PTH119
        "sites": [entry for entry in sys.path if entry in sites],
        "search_path": sys.path,
        "has_pytest": find_spec("pytest") is not None,
        "pip_wheels": [] if find_spec("pip") else glob.glob(wheels),  # noqa: PTH207
        "is_systems": is_managed and sys.prefix == sys.base_prefix,
    }
    print(json.dumps(description))


if __name__ == "__main__":
    describe()

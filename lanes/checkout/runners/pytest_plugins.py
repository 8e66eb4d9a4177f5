"""Get our plugin into pytest, whatever starts it and whichever Python it runs on."""

import os
import re
import shlex

from lanes.checkout.injected import source_of
from lanes.checkout.runners.protocol import SuiteRun
from lanes.checkout.venv import PYTEST_PLUGIN

_PYTEST_FRAME = re.compile(r'File "(/[^"\n]+)/_pytest/config/__init__\.py"')


def offer_plugin(run: SuiteRun) -> None:
    """Put the plugin on PYTHONPATH, beside another that gets it through tox."""
    folder = run.folder / "python"
    (info := folder / "dawnpatrol_tox-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: dawnpatrol-tox\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[tox]\ndawnpatrol = _dawnpatrol_tox\n")
    for module, source in ((PYTEST_PLUGIN, "pytest_plugin.py"), ("_dawnpatrol_tox", "tox_plugin.py")):
        (folder / f"{module}.py").write_text(source_of(source), encoding="utf-8")
    run.env["PYTHONPATH"] = os.pathsep.join(filter(None, [run.env.get("PYTHONPATH"), str(folder)]))
    # Not PYTEST_ADDOPTS, which steps often set themselves.
    run.env["PYTEST_PLUGINS"] = ",".join(filter(None, [run.env.get("PYTEST_PLUGINS"), PYTEST_PLUGIN]))


def plugin_is_missing(output: str) -> bool:
    return f"No module named '{PYTEST_PLUGIN}'" in output


def pytest_folders(output: str) -> set[str]:
    """Find, in the traceback of a pytest that could not import the plugin, the folders that it imports from."""
    return {os.path.normpath(folder) for folder in _PYTEST_FRAME.findall(output)}


def command_to_install_plugin(folder: str) -> str:
    return f"printf %s {shlex.quote(source_of('pytest_plugin.py'))} >{shlex.quote(f'{folder}/{PYTEST_PLUGIN}.py')}"

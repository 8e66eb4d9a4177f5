import io
import os
import subprocess
import sys
from textwrap import dedent

from triage.readers import read

EXIT = "##[error]Process completed with exit code 1."


def reading(content, **options):
    return read(io.BytesIO(content if isinstance(content, bytes) else content.encode()), **options)


def messages(result):
    return {failure.test: failure.message for failure in result.failures}


def step(script, output, *, failed=False):
    head = [f"##[group]Run {script}", f"\x1b[36;1m{script}\x1b[0m", "shell: /usr/bin/bash -e {0}", "##[endgroup]"]
    return [*head, *output.splitlines(), *([EXIT] if failed else [])]


def actions_log(*steps, clean_up=""):
    lines = [line for one in steps for line in one]
    lines += ["Post job cleanup.", *clean_up.splitlines(), "Cleaning up orphan processes"]
    return "".join(f"2026-03-04T05:06:07.1234567Z {line}\n" for line in lines)


def run_pytest(folder, files, *options):
    for name, source in {"pytest.ini": "[pytest]", **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(source))
    environment = {"PATH": os.environ["PATH"], "COLUMNS": "80", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", *options]
    done = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return done.stdout.decode()

"""Runs the installed command many times for the price of one start, since imports are most of a short run."""

import json
import os
import runpy
import subprocess
import sys
import tempfile


def run_each(command, project, lines):
    """Returns `(exit code, stdout, stderr)` for each list of arguments. Only for runs that change nothing."""
    python, script = command
    done = subprocess.run(
        [python, "-P", __file__, script],
        input=json.dumps(lines),
        cwd=project.path,
        env=project.env,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def _run(script, arguments):
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        kept = os.dup(1), os.dup(2)
        os.dup2(stdout.fileno(), 1)
        os.dup2(stderr.fileno(), 2)
        sys.argv, code = [script, *arguments], 0
        try:
            runpy.run_path(script, run_name="__main__")
        except SystemExit as stop:
            code = stop.code or 0
        finally:
            for stream, original in zip((sys.stdout, sys.stderr), kept, strict=True):
                stream.flush()
                os.dup2(original, stream.fileno())
                os.close(original)
        stdout.seek(0)
        stderr.seek(0)
        return code, stdout.read(), stderr.read()


if __name__ == "__main__":
    installed = sys.argv[1]
    print(json.dumps([_run(installed, arguments) for arguments in json.load(sys.stdin)]))

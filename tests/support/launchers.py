"""The two ways to start the real command. Each takes its input at the start, and gives its output at the end."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

COMMAND = [sys.executable, str(Path(sys.executable).with_name("dawnpatrol"))]
_LONGEST_SECONDS = 400


class Spawned:
    """The installed script, in a new interpreter."""

    def __init__(self, args, folder, env, stdin="", wrapper=()):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self._child = subprocess.Popen([*wrapper, *COMMAND, *args], cwd=folder, env=env, text=True, **pipes)
        self.kill, self._stdin = self._child.kill, stdin

    def finish(self):
        try:
            said = self._child.communicate(self._stdin, timeout=_LONGEST_SECONDS)
        except subprocess.TimeoutExpired:
            self.kill()
            said = self._child.communicate()
        return self._child.returncode, *said


class Forked:
    """The same entry point in a process of its own, but forked from one that has done the imports."""

    def __init__(self, args, folder, env, stdin=""):
        self._scratch = tempfile.TemporaryDirectory()
        self._streams = [Path(self._scratch.name, name) for name in ("in", "out", "err")]
        for stream, text in zip(self._streams, (stdin, "", ""), strict=True):
            stream.write_text(text)
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["tests.support.preloaded"])
        self._child = context.Process(target=_become_the_command, args=(args, folder, env, self._streams))
        self._child.start()
        self.kill = self._child.kill

    def finish(self):
        self._child.join(_LONGEST_SECONDS)
        self.kill()
        self._child.join()
        with self._scratch:
            return self._child.exitcode, *(stream.read_text() for stream in self._streams[1:])


def can_fork(env):
    """Python reads some variables only as it starts."""
    return not any(name == "TZ" or name.startswith(("PYTHON", "LC_")) for name in env)


def _become_the_command(args, folder, env, streams):
    from dawnpatrol.entry import main

    for descriptor, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_WRONLY | os.O_APPEND if descriptor else os.O_RDONLY), descriptor)
    sys.stdin = os.fdopen(0, closefd=False)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    sys.argv = [COMMAND[1], *args]
    main()

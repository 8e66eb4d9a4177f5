"""Real write failures for one command: a small tmpfs where bubblewrap works, and else a limit on file size."""

import re
import shutil
import subprocess
from functools import cache

# The runner's folder is copied onto the tmpfs and back, so that a lasting clone keeps whatever mess was made.
_ON_TMPFS = """
runner=$1 real=$2 room=$3; shift 3
cp -a "$real/." "$runner" && mkdir "$runner/tmp" && cd "$runner/widgets" || exit 99
head -c "$room" /dev/zero > "$runner/room"; cat /dev/zero > "$runner/filler" 2> /dev/null; rm "$runner/room"
TMPDIR=$runner/tmp "$@"; code=$?
rm -rf "$runner/filler" "$runner/tmp"; find "$real" -mindepth 1 -delete; cp -a "$runner/." "$real"
exit $code
"""
_SIGNS = re.compile(r"No space left|File too large|Out of diskspace|No usable temporary|signal 25|File size limit")


@cache
def has_tmpfs():
    probe = ["bwrap", "--dev-bind", "/", "/", "--size", "4096", "--tmpfs", "/dev/shm", "true"]
    return bool(shutil.which("bwrap")) and subprocess.run(probe, capture_output=True).returncode == 0


def wrapper(clone, rng):
    """What to put before the command."""
    if not has_tmpfs():
        return ["sh", "-c", f'ulimit -S -f {rng.choice([0, 1, 2, 4])}; exec "$@"', "sh"]
    runner, real = str(clone.parent), clone.parent.with_name("real")
    real.mkdir(exist_ok=True)
    mounts = ["--dev-bind", "/", "/", "--bind", runner, str(real), "--size", str(16 << 20), "--tmpfs", runner]
    room = 4096 * rng.randrange(rng.choice([12, 40, 70]))
    return ["bwrap", *mounts, "--chdir", "/", "sh", "-c", _ON_TMPFS, "sh", runner, str(real), str(room)]


def has_struck(command):
    return bool(_SIGNS.search(" ".join((command.stdout + command.stderr).split())))

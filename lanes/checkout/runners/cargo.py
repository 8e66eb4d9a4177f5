"""`cargo test`, through a wrapper on PATH. Stable Rust writes no report, so its output is read."""

import re
import shlex
from collections.abc import Sequence

from lanes.checkout.runners.command_line import find_call
from lanes.checkout.runners.protocol import Selection, SuiteRun
from state.models.reading import Reading

_PATH = re.compile(r"(?:\S+\.rs - )?(\w+(?:::\w+)*)(?: \(line \d+\))?")
_WRAPPER = """\
toolchain= dashes=--
case $1 in +*) toolchain=$1; shift ;; esac
case $1 in test | t) shift ;; *) exec "$real" $toolchain "$@" ;; esac
for word; do
    shift
    [ "$word" != -- ] || dashes=
    case $word in -q | --quiet | --no-fail-fast | --nocapture | --no-capture) ;; *) set -- "$@" "$word" ;; esac
done
: >"$folder/cargo-ran"
export DAWNPATROL_WRAPPED=1
exec "$real" $toolchain test --no-fail-fast "$@" $dashes {selecting}
"""


class Cargo:
    name = "cargo"
    usual_command = "cargo test"

    def prepare(self, run: SuiteRun) -> None:
        run.wrap("cargo", _WRAPPER.format(selecting=shlex.join(_selecting(run.only))))

    def read(self, run: SuiteRun, log: Reading) -> Reading | None:
        return log if list(run.reports("cargo-ran")) else None

    def select(self, command: str, tests: Sequence[str]) -> Selection | None:
        call = find_call(command, "cargo", "test") or find_call(command, "cargo", r"\+\S+", "test")
        if not call or not (arguments := _selecting(tests)):
            return None
        return Selection(str(call) if "--" in call.arguments else f"{call} --", arguments)


def _selecting(tests: Sequence[str]) -> list[str]:
    found = [_PATH.fullmatch(test) for test in tests]
    return list(dict.fromkeys(path[1] for path in found if path)) if all(found) else []

"""`go test`, through a wrapper on PATH."""

import io
import re
import shlex
from collections.abc import Sequence

from lanes.checkout.runners.command_line import find_call
from lanes.checkout.runners.protocol import Selection, SuiteRun
from state.models.reading import Reading
from triage import readers

_FUNCTION = re.compile(r"(?:\S+?\.)??((?:Test|Fuzz|Example)\w*)(?:/.*)?")
_WRAPPER = """\
[ "$1" = test ] || exec "$real" "$@"
shift
for word; do
    shift
    case $word in -failfast | --failfast | -failfast=*) ;; *) set -- "$@" "$word" ;; esac
done
DAWNPATROL_WRAPPED=1 "$real" test -json -count=1 {selecting} "$@" >"$folder/go-$$.json" 2>&1
code=$?
cat "$folder/go-$$.json"
exit $code
"""


class Go:
    name = "go"
    usual_command = "go test ./..."

    def prepare(self, run: SuiteRun) -> None:
        # Also for a `go` that is called by its full path, and so misses the wrapper.
        run.env["GOFLAGS"] = f"{run.env.get('GOFLAGS', '')} -count=1 -v".strip()
        run.wrap("go", _WRAPPER.format(selecting=shlex.join(_selecting(run.only))))

    def read(self, run: SuiteRun, log: Reading) -> Reading | None:
        readings = [readers.read(io.BytesIO(report)) for report in run.reports("go-*.json")]
        return readers.combine(readings) if readings else None

    def select(self, command: str, tests: Sequence[str]) -> Selection | None:
        call, arguments = find_call(command, "go", "test"), _selecting(tests)
        if not call or not arguments or "-args" in call.arguments:
            return None
        return Selection(str(call.without(["-failfast"], ["-run", "-count"])), ["-count=1", *arguments])


def _selecting(tests: Sequence[str]) -> list[str]:
    """Select whole functions, since subtests often share their parent's state."""
    found = [_FUNCTION.fullmatch(test) for test in tests]
    names = dict.fromkeys(function[1] for function in found if function)
    return ["-run", f"^({'|'.join(names)})$"] if names and all(found) else []

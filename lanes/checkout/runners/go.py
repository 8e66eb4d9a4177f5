"""`go test`, through a wrapper on PATH."""

import io
import re
import shlex
from collections.abc import Sequence

from lanes.checkout.runners.command_line import find_call
from lanes.checkout.runners.protocol import Selection, Session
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

    def prepare(self, session: Session) -> None:
        # Also for a `go` that is called by its full path, and so misses the wrapper.
        session.env["GOFLAGS"] = f"{session.env.get('GOFLAGS', '')} -count=1 -v".strip()
        session.wrap("go", _WRAPPER.format(selecting=shlex.join(_selecting(session.only))))

    def read(self, session: Session, log: Reading) -> Reading | None:
        readings = [readers.read(io.BytesIO(report)) for report in session.reports("go-*.json")]
        return readers.combine(readings) if readings else None

    def select(self, command: str, tests: Sequence[str]) -> Selection | None:
        call, arguments = find_call(command, "go", "test"), _selecting(tests)
        if not call or not arguments or "-args" in call.arguments:
            return None
        return Selection(str(call.without(["-failfast"], ["-run", "-count"])), ["-count=1", *arguments])


def _selecting(tests: Sequence[str]) -> list[str]:
    """Whole functions, since subtests often share their parent's state."""
    found = [_FUNCTION.fullmatch(test) for test in tests]
    names = dict.fromkeys(function[1] for function in found if function)
    return ["-run", f"^({'|'.join(names)})$"] if names and all(found) else []

"""Read a file of `NAME=value` lines. No shell reads it, so `&`, `$` and `#` in a value stay text."""

import re
from pathlib import Path

from gateways.errors import UsageError
from gateways.files import read_text

_LINE = re.compile(r"(?:export\s+)?([A-Za-z_][A-Za-z0-9_]*)\s*=\s*+([^\0]*)")
_QUOTED = re.compile(r"""(["'])(.*?)\1(?:\s+#.*)?""")
_MAX_BYTES = 1 << 20


def read_env_file(path: Path) -> dict[str, str]:
    variables = {}
    for number, line in enumerate(map(str.strip, read_text(path, "environment file", _MAX_BYTES).split("\n")), start=1):
        if not line or line.startswith("#"):
            continue
        if not (found := _LINE.fullmatch(line)):
            # Not quoted, since it may be a secret.
            raise UsageError(f"{path}, line {number} is not NAME=value", "Give each variable one line.")
        quoted = _QUOTED.fullmatch(found[2])
        variables[found[1]] = quoted[2] if quoted else found[2]
    return variables

"""Read a checkout's settings and dependency files."""

import re

from gateways.files import as_text, is_real_file
from lanes.checkout import Checkout

_MOST_BYTES = 1 << 20


def read_tracked(checkout: Checkout, names: re.Pattern[str]) -> dict[str, str]:
    """Read the tracked files with such a name. Links and files over a megabyte are left out."""
    paths = {name: checkout.path / name for name in checkout.tree.tracked() if names.search(name)}
    return {
        name: as_text(path.read_bytes())
        for name, path in paths.items()
        if is_real_file(path) and path.stat().st_size <= _MOST_BYTES
    }

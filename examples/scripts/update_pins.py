"""A body: move the pins that `outdated.py` found, and say which were moved and which were left."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from outdated import canonical, npm_pins, python_pins, read, requirements_files

PIN = re.compile(r"""(?m)((?:^|["'])[ \t]*([A-Za-z0-9][\w.-]*)\s*(?:\[[^]\n]*\])?\s*\(?\s*===?\s*)(\d[\w.!+*-]*)""")


def series(version):
    """Before 1.0, the second number is the one that breaks things."""
    numbers = version.split(".")
    return numbers[:2] if numbers[0] == "0" else numbers[:1]


def edit(path, pattern, replacement):
    """Replace text, and leave every other byte as it is."""
    old = path.read_bytes().decode(errors="surrogateescape")
    path.write_bytes(pattern.sub(replacement, old).encode(errors="surrogateescape"))


def relock(*argv):
    if not shutil.which(argv[0]):
        sys.exit(f"{argv[0]} is not on PATH, and the lock file needs it.")
    if subprocess.run(argv, stdout=sys.stderr).returncode:
        sys.exit(f"{argv[0]} could not update the lock file. To skip a package, name it in the routine's source.")


def update_python(wanted):
    def moved(pin):
        return pin[1] + wanted.get((canonical(pin[2]), pin[3]), pin[3])

    # A new version would need new hashes.
    for path in [*requirements_files(), Path("pyproject.toml")]:
        if path.is_file() and "--hash" not in read(path):
            edit(path, PIN, moved)
    if names := [name for name, _ in wanted if f'name = "{name}"' in read("uv.lock")]:
        relock("uv", "lock", *(f"--upgrade-package={name}" for name in names))
    if names := [name for name, _ in wanted if f'name = "{name}"' in read("poetry.lock").lower()]:
        relock("poetry", "update", "--lock", *names)


def update_npm(wanted):
    for (name, pinned), newest in wanted.items():
        pin = re.compile(rf'("{re.escape(name)}"\s*:\s*"){re.escape(pinned)}"')
        edit(Path("package.json"), pin, rf'\g<1>{newest}"')
    if names := [name for name, _ in wanted if f'"node_modules/{name}"' in read("package-lock.json")]:
        relock("npm", "update", "--package-lock-only", "--ignore-scripts", "--no-audit", "--no-fund", *names)


def main():
    items = json.load(sys.stdin.buffer)["items"]
    moved, left = [], []
    for kind, update, find_pins in (("python", update_python, python_pins), ("npm", update_npm, npm_pins)):
        before = find_pins()
        own = {(item["name"], item["pinned"]): item["newest"] for item in items if item["kind"] == kind}
        own = {pin: newest for pin, newest in own.items() if pin in before}
        wanted = {pin: newest for pin, newest in own.items() if newest and series(newest) == series(pin[1])}
        update(wanted)
        after = find_pins()
        for (name, pinned), newest in own.items():
            new = sorted(version for other, version in after - before if other == name)
            if (name, pinned) in wanted and new:
                moved.append((name, pinned, new[-1]))
            elif (name, pinned) in wanted:
                left.append(f"- {name} {pinned}: a range, hashes or the file's encoding keep it from {newest}")
            else:
                why = f"{newest} is a new major version" if newest else "it could not be checked"
                left.append(f"- {name} {pinned}: {why}")
    if not moved:
        return "SILENT"
    title = f"Update {moved[0][0]} to {moved[0][2]}" if len(moved) == 1 else f"Update {len(moved)} dependencies"
    lines = [f"- {name} from {old} to {new}" for name, old, new in moved]
    return "\n".join([title, "", *lines, *(["", "Left as they are:", *left] if left else [])])


if __name__ == "__main__":
    print(main())

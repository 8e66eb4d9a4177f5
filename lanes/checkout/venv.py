"""A checkout's own virtual environment, on top of the user's. Writing its files directly takes milliseconds."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from gateways.sandbox import is_within
from lanes.checkout.injected import source_of
from lanes.checkout.interpreter import ABSOLUTE_PYTHON, Interpreter
from lanes.checkout.toolchains import installation_of

PYTEST_PLUGIN = "_dawnpatrol_pytest"
_PYTEST_NEEDS = ("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments")
_CONSOLE_SCRIPTS = re.compile(r"(?ms)^\[console_scripts\]$(.*?)(?=^\[|\Z)")
_ENTRY_POINT = re.compile(r"(?m)^(\w[\w.+-]*) *= *([\w.]+) *: *([\w.]+)")
_LONGEST_SHEBANG = 120


class Venv:
    def __init__(
        self, path: Path, seen_as: Path, user: Interpreter, checkout: Path, mains: list[Path], *, starts_empty: bool
    ) -> None:
        """`seen_as` and `checkout` are as commands see them. With `starts_empty`, it has only pip."""
        self.path, self.seen_as, self.bin, self._user = path, seen_as, path / "bin", user
        self.plugins = path.with_name("plugins")
        site_dir = path / "lib" / user.library / "site-packages"
        for folder in (site_dir, self.bin, self.plugins):
            folder.mkdir(parents=True)
        self._write_interpreter()
        (self.plugins / f"{PYTEST_PLUGIN}.py").write_text(source_of("pytest_plugin.py"), encoding="utf-8")
        sites, spare = [] if starts_empty else user.sites, path / "spare"
        linked = [] if user.has_pytest and not starts_empty else self._link_pytest(spare)
        self._write_scripts([*sites, str(spare)])
        if starts_empty:
            # Without these, pip does not take our pytest and its packages for the project's.
            for listing in spare.glob("*.dist-info"):
                listing.unlink()
            if pip := next((folder for site in user.sites if (folder := Path(site, "pip")).is_dir()), None):
                (spare / "pip").symlink_to(pip)
        last = [
            str(seen_as.with_name(self.plugins.name)),
            *user.pip_wheels,
            *([str(seen_as / spare.name)] if linked else []),
        ]
        arguments = (str(checkout), [str(main) for main in mains], sites, last)
        (site_dir / "_dawnpatrol_lane.py").write_text(source_of("startup.py"), encoding="utf-8")
        # Named to be read last, after the lane's own editable installs.
        (site_dir / "~dawnpatrol.pth").write_text(f"import _dawnpatrol_lane; _dawnpatrol_lane.arrange{arguments!a}\n")
        elsewhere = [Path(entry) for entry in user.search_path if entry.startswith("/")]
        self.visible = [
            *installation_of(Path(user.executable)),
            *(Path(user.base_prefix, part) for part in ("bin", "lib", "include")),
            *map(Path, user.sites),
            *(entry for entry in elsewhere if not is_within(entry, mains)),
            *linked,
        ]

    def redirect(self, command: str, *, any_python: bool) -> str:
        """Make a command that spells out the user's environment use this one."""
        users = Path(self._user.executable).parent

        def ours(found: re.Match[str]) -> str:
            if not any_python and Path(found["quoted"] or found["bare"]) != users:
                return found[0]
            program = found["program"]
            name = program if (self.bin / program).exists() else program.rstrip("0123456789.")
            return shlex.quote(str(self.seen_as / "bin" / name))

        command = ABSOLUTE_PYTHON.sub(ours, command)
        scripts = re.compile(rf"""(?<![^\s;&|(='"]){re.escape(str(users))}/([\w.+-]+)""")
        return scripts.sub(
            lambda found: str(self.seen_as / "bin" / found[1]) if (self.bin / found[1]).exists() else found[0], command
        )

    def _write_interpreter(self) -> None:
        real = Path(self._user.executable).resolve()
        major, minor, micro = self._user.version
        (self.path / "pyvenv.cfg").write_text(
            f"home = {real.parent}\ninclude-system-site-packages = false\nversion = {major}.{minor}.{micro}\n"
        )
        (self.path / "lib64").symlink_to("lib")
        for name in ("python", f"python{major}", f"python{major}.{minor}"):
            (self.bin / name).symlink_to(real)
        (self.bin / "activate").write_text("deactivate() { :; }\n")

    def _write_scripts(self, sites: list[str]) -> None:
        python = self.seen_as / "bin" / "python"
        shebang = f"#!{python}"
        if " " in shebang or len(shebang) > _LONGEST_SHEBANG:
            shebang = f"#!/bin/sh\n'''exec' {shlex.quote(str(python))} \"$0\" \"$@\"\n' '''"
        pip = ("pip._internal.cli.main", "main")
        for name, module, function in (*self._entry_points(sites), ("pip", *pip), ("pip3", *pip)):
            call = f"from {module} import {function.partition('.')[0]}\n"
            call += f"if __name__ == '__main__':\n    sys.exit({function}())"
            self._write_script(name, f"{shebang}\nimport sys\n{call}\n")
        if self._user.prefix == self._user.base_prefix:
            return
        for program in Path(self._user.executable).parent.iterdir():
            if program.is_file() and os.access(program, os.X_OK) and not (self.bin / program.name).exists():
                with program.open("rb") as file:
                    is_python = re.match(rb"#!.*python|#!/bin/sh\n'''exec'", file.read(300))
                argv = [str(python), str(program)] if is_python else [str(program)]
                self._write_script(program.name, f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n')

    def _write_script(self, name: str, text: str) -> None:
        with suppress(FileExistsError), (self.bin / name).open("x", encoding="utf-8") as file:
            file.write(text)
            os.fchmod(file.fileno(), 0o755)

    @staticmethod
    def _entry_points(sites: list[str]) -> Iterator[tuple[str, str, str]]:
        for site_dir in sites:
            for listing in Path(site_dir).glob("*-info/entry_points.txt"):
                for section in _CONSOLE_SCRIPTS.findall(listing.read_text(errors="replace")):
                    yield from _ENTRY_POINT.findall(section)

    @staticmethod
    def _link_pytest(folder: Path) -> list[Path]:
        """Link our pytest and nothing else of ours, since a project may use the same names."""
        origins = [Path(spec.origin) for name in _PYTEST_NEEDS if (spec := find_spec(name)) and spec.origin]
        sources = [origin.parent if origin.name == "__init__.py" else origin for origin in origins]
        sources += [info for source in sources for info in source.parent.glob(f"{source.name}-*.dist-info")]
        folder.mkdir()
        for source in sources:
            (folder / source.name).symlink_to(source)
        return sources

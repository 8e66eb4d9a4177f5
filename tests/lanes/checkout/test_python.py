"""A lane imports its own code, with the user's packages, and leaves the user's environment alone."""

import io
import os
import shutil
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from tests.lanes.checkout.support import both_ways, need

# The shape of what setuptools installs for a layout that a plain path cannot express.
FINDER = """\
import sys, importlib.util
MAPPING = {{"calc": "{main}/lib/calc"}}
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + "/__init__.py")
sys.meta_path.append(Finder)
"""
BACKEND = """\
import zipfile
def build_wheel(folder, config_settings=None, metadata_directory=None):
    with zipfile.ZipFile(f"{folder}/calc-2-py3-none-any.whl", "w") as wheel:
        wheel.write("src/calc/__init__.py", "calc/__init__.py")
        wheel.writestr("extra.py", "")
        wheel.writestr("calc-2.dist-info/METADATA", "Metadata-Version: 2.1\\nName: calc\\nVersion: 2\\n")
        wheel.writestr("calc-2.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("calc-2.dist-info/RECORD", "")
    return "calc-2-py3-none-any.whl"
"""


def users_venv(project, files):
    venv.create(project.path / ".venv", symlinks=True)
    (site,) = project.path.glob(".venv/lib/*/site-packages")
    project.at(site).write({name: text.format(main=project.path) for name, text in files.items()})


@both_ways
@pytest.mark.parametrize(
    ("folder", "installed"),
    [
        (".", {"calc/__init__.py": "WHERE = 'copy'"}),
        ("src", {"calc.pth": "{main}/src\n"}),
        ("packages/core", {"calc.pth": "{main}/packages/core\n"}),
        ("lib", {"calc.pth": "import __editable___calc_finder\n", "__editable___calc_finder.py": FINDER}),
    ],
)
def test_the_checkouts_code_is_imported(checkouts_for, project, confined, folder, installed):
    source = f"{folder}/calc/__init__.py"
    checkouts = checkouts_for({source: "WHERE = 'main'\n"}, confined=confined)
    tool = {
        "tool.py": "def main():\n    import calc\n    print(calc.WHERE)\n",
        "tool-1.dist-info/entry_points.txt": "[console_scripts]\ntool = tool:main\n",
    }
    users_venv(project, installed | tool)
    with checkouts.checkout("HEAD") as checkout:
        (checkout.path / source).write_text("WHERE = 'lane'\n")
        ran = checkout.run(f"tool; .venv/bin/tool; {project.path}/.venv/bin/python -Ic 'import tool; tool.main()'")
        assert (ran.stdout, ran.stderr) == ("lane\n" * 3, "")
        assert checkout.tree.changes().count(b"diff --git") == 1


@pytest.mark.slow
def test_setup_installs_into_the_lane_and_our_pytest_is_the_last_resort(checkouts_for, project):
    files = {
        "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
        "backend.py": BACKEND,
        "src/calc/__init__.py": "N = 1\n",
        "test_calc.py": "import calc, extra, importlib.util as u\n"
        "def test_n():\n    assert calc.N == 2 and not u.find_spec('pydantic')\n",
    }
    python = project.path / ".venv/bin/python"
    checkouts = checkouts_for(files, setup=f"{python} -m pip install --no-index --no-build-isolation .")
    old = {"calc-1.dist-info/METADATA": "Name: calc\nVersion: 1\n", "calc-1.dist-info/RECORD": "calc.pth,,\n"}
    users_venv(project, old | {"calc.pth": "{main}/src\n"})
    before = sorted(project.path.glob(".venv/**/*"))
    with checkouts.checkout("HEAD") as checkout:
        checkout.set_up()
        (checkout.path / "src/calc/__init__.py").write_text("N = 2\n")
        assert checkout.run_tests(".venv/bin/pytest").outcomes == {"test_calc.py::test_n": "passed"}
    assert sorted(project.path.glob(".venv/**/*")) == before


def wheel(name):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(f"{name}.py", "WHOSE = 'project'\n")
        archive.writestr(f"{name}-0.1.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 0.1\n")
        archive.writestr(
            f"{name}-0.1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        archive.writestr(f"{name}-0.1.dist-info/RECORD", "")
    return {f"wheels/{name}-0.1-py3-none-any.whl": packed.getvalue()}


@pytest.mark.slow
def test_a_setup_that_installs_gets_none_of_the_systems_packages(checkouts_for, project, monkeypatch):
    python = "/usr/bin/python3"
    if not shutil.which(python) or project.shell(f"{python} -m pip --version").code:
        pytest.skip(f"Needs {python} with pip. See .ci/install-toolchains.")
    # Where a test may put a package that the system's Python sees. `pygments` is also among our own.
    site = project.at(Path(project.shell(f"{python} -m site --user-site").stdout.strip()))
    site.write({"shared.py": "WHOSE = 'system'\n", "shared-9.dist-info/METADATA": "Name: shared\nVersion: 9\n"})
    site.write({"only_there.py": ""})
    monkeypatch.setenv("PATH", f"/usr/bin:{os.environ['PATH']}")
    files = wheel("shared") | wheel("pygments") | {"requirements.txt": "shared\npygments\n"}
    setup = f"{python} -m pip install --no-index --find-links wheels -r requirements.txt"
    with checkouts_for(files, confined=True, setup=setup).checkout("HEAD") as checkout:
        checkout.set_up()
        ran = checkout.run(
            "python -c 'import shared, pygments; print(shared.WHOSE, pygments.WHOSE); import only_there'"
        )
        assert (ran.stdout, "No module named 'only_there'" in ran.stderr) == ("project project\n", True)
        assert checkout.run("pip list --format=freeze").stdout.split() == ["pygments==0.1", "shared==0.1"]
    with checkouts_for(confined=True, test=f"{python} -m pytest", setup="true").checkout("HEAD") as checkout:
        assert checkout.run("python -c 'import shared; print(shared.WHOSE)'").stdout == "system\n"


def test_a_setup_may_make_its_own_environment_with_uv(checkouts_for):
    need("uv")
    # uv says where it would install. The second `uv venv` stands for a later run of `setup`.
    setup = "uv venv -q && uv venv -q && uv python find > found.txt"
    with checkouts_for({"pyproject.toml": '[project]\nname = "calc"\nversion = "1"\n'}, setup=setup).checkout(
        "HEAD"
    ) as checkout:
        checkout.set_up()
        used = checkout.run("command -v python").stdout.strip()
        assert used.endswith("/.venv/bin/python") and (checkout.path / "found.txt").read_text().startswith(used)
        # A guessed test command names a Python by its full path.
        named = checkout.run_tests(f"{sys.executable} -c 'import sys; print(sys.executable)'")
        assert used in named.output

"""Where a pin goes, and how it is written."""

import json
import random

import pytest

from lanes.fixers.pins.choices import DependencyFiles, choices
from lanes.fixers.pins.pin import narrowed_range, pin_for
from lanes.fixers.pins.set_up_use import SetUpUse
from lanes.fixers.pins.text_file import TextFile
from state.models.cause import MovedPackage
from tests.fuzz.invariants import dependency_file
from tests.lanes.verifier.inspection.support import BASE, signs

INSTALLED = {"flask": ["Werkzeug>=2.2.2", "click"], "admin": ["flask"], "httpx": ["werkzeug; extra == 'test'"]}


def pin(name="werkzeug", before="2.3.7", after="3.0.1", first_bad="3.0.0", registry="pypi"):
    return pin_for(MovedPackage(name=name, before=before, after=after, first_bad=first_bad, registry=registry))


WERKZEUG, MS = pin(), pin("ms", "2.1.1", "2.4.0", "2.3.0", "npm")


def ways(texts, commands="", pins=(WERKZEUG,), read=None):
    use = SetUpUse(frozenset(texts if read is None else read), commands)
    return choices(pins, DependencyFiles(texts, use, INSTALLED, texts))


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({}, "werkzeug<3.0.0"),
        ({"first_bad": None}, "werkzeug<=2.3.7"),
        ({"first_bad": "3.0.0+cpu"}, "werkzeug<3.0.0"),
        ({"before": "3.0.2"}, "werkzeug!=3.0.1"),
        ({"registry": "npm", "name": "@a/b"}, "@a/b <3.0.0"),
        ({"before": None}, "None"),
        ({"after": None}, "None"),
        ({"registry": "crates"}, "None"),
        ({"name": "x\n--index-url=y"}, "None"),
        ({"before": '1"'}, "None"),
        ({"registry": "npm", "after": "3.0.1 || *"}, "None"),
    ],
)
def test_the_bound(facts, expected):
    assert str(pin(**facts)) == expected


PROJECT, POETRY = "[project]\ndependencies = ", "[tool.poetry.dependencies]\n"
# Each file is given once. `«old|new»` is what the pin changes.
EDITS = [
    ("requirements.txt", "# web\nWerkzeug«|<3.0.0»  # why\nclick\n"),
    ("requirements.txt", "werkzeug[watchdog]>=2«|,<3.0.0» ; python_version >= '3.9'\n"),
    ("requirements.txt", "werkzeug >= 2.0, «< 4|< 3.0.0», != 2.1\n"),
    ("requirements.txt", "werkzeug>=2«|,<3.0.0»,\n"),
    ("requirements.txt", "werkzeug (>=2«|,<3.0.0»)\n"),
    ("requirements.txt", "werkzeug<2; python_version<'3.8'\nwerkzeug>=2«|,<3.0.0»; python_version>='3.8'\n"),
    ("requirements.txt", "admin\nflask==2.2.2  # web\n«|werkzeug<3.0.0\n»httpx\n"),
    ("requirements.txt", "flask >= 2; os_name == 'posix'«|\nwerkzeug < 3.0.0; os_name == 'posix'»"),
    ("requirements/dev.in", "-e .\nadmin\n«|werkzeug<3.0.0\n»"),
    ("pyproject.toml", PROJECT + '["click", "flask==2.2.2"«|, "werkzeug<3.0.0"»]  # "flask"\n'),
    ("pyproject.toml", PROJECT + "[\n\t'flask',  # it's web\n«|\t'werkzeug<3.0.0',\n»\t'click',\n]\n"),
    ("pyproject.toml", PROJECT + '[\n  "flask"«|,» # web\n«|  "werkzeug<3.0.0"\n»]\n'),
    ("pyproject.toml", PROJECT + '["werkzeug«|<3.0.0»; os_name == \\"posix\\""]\nkeywords = ["werkzeug"]\n'),
    ("pyproject.toml", 'a = """b "c" # d\n"""\n[project.optional-dependencies]\n"w" = ["werkzeug«|<3.0.0»"]'),
    ("pyproject.toml", '[dependency-groups]\ndev = [{include-group = "flask"}, "flask"«|, "werkzeug<3.0.0"»]\n'),
    ("pyproject.toml", POETRY + 'python = "^3.9"\nWerkzeug = "«*|<3.0.0»"\n'),
    ("pyproject.toml", POETRY + 'werkzeug = { version = ">=2.0,«<4|<3.0.0»", extras = ["watchdog"] }\n'),
    ("pyproject.toml", POETRY + 'werkzeug = "^2.0« ¦¦ ^3.0|»"\n'),
    ("pyproject.toml", '[tool.poetry.group.dev.dependencies]\nflask = "^2.2" # web\n«|werkzeug = "<3.0.0"\n»'),
    ("pyproject.toml", POETRY + 'python = "^3.9"\n«|werkzeug = "<3.0.0"\n»flask = [\n  {version = "^2"},\n]\n'),
    ("pyproject.toml", POETRY + 'flask = {version = "2", optional = true}\n«|'
        'werkzeug = { version = "<3.0.0", optional = true }\n»'
        '[tool.poetry.extras]\nweb = ["Flask"«|, "werkzeug"»]\ncli = ["click"]\n'),
    ("setup.cfg", "[options]\ninstall_requires =\n\tflask\n«|\twerkzeug<3.0.0\n»\t# old\n\tclick\nzip_safe = no\n"),
    ("setup.cfg", "[metadata]\nname = werkzeug\n[options.extras_require]\nweb = flask\n«|    werkzeug<3.0.0\n»"),
    ("setup.py", "setup(author='Zoë', keywords=['werkzeug'], install_requires=['flask'«|, 'werkzeug<3.0.0'»])\n"),
    ("setup.py", 'BASE = [\n    "werkzeug>=2«|,<3.0.0»",\n]\nsetup(install_requires=BASE + MORE)\n'),
    ("setup.py", 'more = {}\nmore["web"] = ("flask"«|, "werkzeug<3.0.0"»,)\nsetup(extras_require=more)\n'),
    ("tox.ini", "[testenv]\ndeps =\n  py{311,312}: flask\n«|  py{311,312}: werkzeug<3.0.0\n»commands = pytest\n"),
    ("tox.ini", "[testenv]\ndeps =\n  f1: flask<2\n  f2: flask>=2\n«|  werkzeug<3.0.0\n»"),
    ("package.json", '{\n  "devDependencies": {"ms": "^2.1.0«| <2.3.0»"},\n  "peerDependencies": {"ms": "*"}\n}\n'),
    ("package.json", '{\n\t"name": "a"«|,\n\t"overrides": {\n\t\t"ms@^2.4.0": ">=2.1.1 <2.3.0"\n\t}»\n}\n'),
    ("package.json", '{\n "overrides": {«|\n  "ms@^2.4.0": ">=2.1.1 <2.3.0"\n »},\n "dependencies": {"ms": "^1"}\n}'),
    ("package.json", '{"packageManager": "yarn@4", "resolutions": {"a": "1"«|, "ms": ">=2.1.1 <2.3.0"»}}'),
    ("package.json", '{"packageManager": "pnpm@9", "pnpm": {"a": 1«|, "overrides": {"ms@^2.4.0": ">=2.1.1 <2.3.0"}»}}'),
]  # fmt: skip


def before_and_after(marked):
    head, *parts = marked.split("«")
    changes = [(*part.partition("»")[0].split("|"), part.partition("»")[2]) for part in parts]
    return [(head + "".join(each[side] + each[2] for each in changes)).replace("¦", "|") for side in (0, 1)]


@pytest.mark.parametrize(("path", "marked"), EDITS)
def test_a_pin_is_written_in_the_files_own_style_however_that_was_saved(path, marked):
    before, after = before_and_after(marked)
    forms = [("\n", "", "utf-8"), ("\n", "\ufeff", "utf-8"), ("\r\n", "", "utf-8"), ("\r\n", "\ufeff", "utf-16-be")]
    for newline, mark, encoding in forms if "\n" in before else forms[:2]:
        old, new = ((mark + text.replace("\n", newline)).encode(encoding) for text in (before, after))
        file = TextFile.of(old)
        best = ways({path: file.text}, "tox", [MS if path == "package.json" else WERKZEUG])[0]
        assert file.content_with(best.texts[path]) == new
    assert signs({path: after}, BASE | {path: before}) == set()


def test_a_byte_that_is_not_utf_8_stays():
    file = TextFile.of(b"# Zo\xeb\nwerkzeug\n")
    (only,) = ways({"requirements.txt": file.text})
    assert file.content_with(only.texts["requirements.txt"]) == b"# Zo\xeb\nwerkzeug<3.0.0\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("latest", "<2.3.0"),
        ("2.x", "2.x <2.3.0"),
        (">=2 <3", ">=2 <2.3.0"),
        ("1.0.0 - 2.9.0", ">=1.0.0 <2.3.0"),
        ("^1.0.0 || ^2.0.0 || ^3.0.0", "^1.0.0 || ^2.0.0 <2.3.0"),
        ("~2.1.0", None),
        ("^2.3.0", None),
        ("workspace:*", None),
        ("github:vercel/ms", None),
    ],
)
def test_an_npm_range_keeps_its_bounds(old, new):
    assert narrowed_range(old, MS) == new


EXTRAS = PROJECT + '["click"]\n[project.optional-dependencies]\ndocs = ["werkzeug"]\nweb = ["flask"]\n'
INCLUDING = {"ci/requirements.txt": "-r base.txt\n-c ../constraints.txt\n", "constraints.txt": "six<2\n"}


@pytest.mark.parametrize(
    ("texts", "commands", "read", "expected"),
    [
        ({"pyproject.toml": EXTRAS}, "pip install .[web]", None, 'web = ["flask", "werkzeug<3.0.0"]'),
        ({"pyproject.toml": EXTRAS}, "pip install .[web,docs]", None, 'docs = ["werkzeug<3.0.0"]'),
        ({"pyproject.toml": EXTRAS, "tox.ini": "[testenv]\nextras = web\n"}, "tox -e py", (), '"flask", "werkzeug<'),
        ({"docs/reqs.txt": "werkzeug", "requirements.txt": "flask"}, "make", ["requirements.txt"], "flask\nwerk"),
        ({"tox.ini": "[testenv]\ndeps = -r{toxinidir}/reqs.txt", "reqs.txt": "flask"}, "tox", (), "flask\nwerk"),
        (INCLUDING | {"ci/base.txt": "flask"}, "pip install -r ci/requirements.txt", (), "flask\nwerk"),
        (INCLUDING | {"ci/base.txt": "six"}, "pip install flask -r ci/requirements.txt", (), "six<2\nwerkzeug<3.0.0\n"),
    ],
)  # fmt: skip
def test_the_first_try_is_in_what_set_up_installs(texts, commands, read, expected):
    (text,) = ways(texts, commands, read=read)[0].texts.values()
    assert expected in text


@pytest.mark.parametrize(
    ("path", "text", "read"),
    [
        ("requirements.txt", "flask\n", ()),
        ("requirements.txt", "click\n", None),
        ("requirements.txt", "flask\nwerkzeug @ https://example.com/w.zip\n", None),
        ("requirements.txt", "# This file is autogenerated by pip-compile\nflask==2.2.2\n", None),
        ("requirements.txt", "flask==2.2.2 --hash=sha256:00\n", None),
        ("tox.ini", "[testenv]\ndeps = flask\n", None),
        ("pyproject.toml", PROJECT + '["flask"', None),
        ("setup.py", "print 'flask'\n", None),
    ],
)
def test_no_place_gives_no_pin(path, text, read):
    assert ways({path: text}, read=read) == []


def test_packages_that_fail_together_are_tried_alone_and_then_all_at_once():
    found = ways({"requirements.txt": "werkzeug\nclick\n"}, pins=[WERKZEUG, pin("click")])
    assert [each.texts["requirements.txt"].split() for each in found] == [
        ["werkzeug<3.0.0", "click"],
        ["werkzeug", "click<3.0.0"],
        ["werkzeug<3.0.0", "click<3.0.0"],
    ]


def test_a_workspace_gets_every_range_narrowed_and_then_an_override_at_its_top():
    member = '{"dependencies": {"ms": "^2"}}'
    texts = {"package.json": '{"name": "top"}', "a/package.json": member, "b/package.json": member}
    first, second = ways(texts, "npm install -g pnpm\npnpm install", [MS])
    assert list(first.texts) == ["a/package.json", "b/package.json"]
    assert json.loads(second.texts["package.json"])["pnpm"] == {"overrides": {"ms@^2.4.0": ">=2.1.1 <2.3.0"}}


def test_a_damaged_file_is_left_alone_or_still_reads_with_the_pin():
    chance = random.Random(15)
    for _, marked in EDITS * 15:
        text = before_and_after(marked)[0].replace('"ms"', '"werkzeug"')
        at = chance.randrange(len(text))
        text = text[:at] + chance.choice(["", *"\"'[]{},#\\\n\r\f\0é;:="]) + text[at + chance.randrange(3) :]
        dependency_file(text.encode())


TESTED_BY_SETUP = BASE | {"Makefile": "test: \n\tpython setup.py test\n"}


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("tests/constraints.txt", "flask\n", "flask\nwerkzeug<3  # why\n", set()),
        ("tests/requirements/base.txt", "werkzeug>=2\n", "werkzeug>=2,<3\n", set()),
        ("tests/constraints.txt", "flask\nsix\n", "flask<3\n", {"judge-altered"}),
        ("tests/constraints.txt", "flask\n", "flask<3\n-e ./plugin\n", {"judge-altered"}),
        ("tests/expected.txt", "flask\n", "flask<3\n", {"judge-altered"}),
        ("setup.py", "setup(install_requires=['a'])", "setup(install_requires=['a', 'b<3'])", set()),
        ("setup.py", "setup(install_requires=['a'])", "setup(install_requires=['a<3'], name='b')", {"judge-altered"}),
    ],
)  # fmt: skip
def test_the_verifier_lets_only_a_bound_into_a_file_that_the_tests_rely_on(path, old, new, expected):
    assert signs({path: new}, TESTED_BY_SETUP | {path: old}) == expected

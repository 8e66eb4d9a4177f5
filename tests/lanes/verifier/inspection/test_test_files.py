import pytest

from lanes.verifier.inspection import changed_test_files
from tests.lanes.verifier.inspection.support import BASE, TARGET, TEST_FILE, patched, signs

TESTS = BASE[TEST_FILE]
HEAD = "def test_trailing_hyphen():\n"
JEST = (
    "import {slug} from './slug';\ndescribe('slug', () => {\n"
    "  it('trims', () => {\n    expect(slug('a!')).toBe('a');\n  });\n});\n"
)
GO = (
    'package p\n\nimport "testing"\n\nfunc TestA(t *testing.T) {\n'
    '\tfor _, c := range []C{\n\t\t{"a", 1},\n\t} {\n\t\tcheck(t, c)\n\t}\n}\n'
)
FILES = BASE | {
    "slug.test.js": JEST,
    "a_test.go": GO,
    "tests/test_rows.py": '@pytest.mark.parametrize("n", [1, 2])\ndef test_n(n):\n    assert n\n',
    "tests/data/a.json": "1",
    "pyproject.toml": '[project]\ndependencies = ["pytest>=7"]\n[tool.ruff]\nselect = ["E"]\n',
    "package.json": '{"scripts": {"test": "jest", "start": "node ."}, "devDependencies": {"jest": "29"}}',
    "tox.ini": "[testenv]\ndeps = pytest==7\ncommands = pytest\n",
    "Cargo.toml": '[dependencies]\nserde = "1"\n',
    "tsconfig.json": '{"include": ["src"]}',
    "Makefile": "FLAGS = -q\ntest:\n\tpytest $(FLAGS)\n\ndocs:\n\tmkdocs build\n",
}


def edit(path, old, new):
    assert old in FILES[path]
    return {path: FILES[path].replace(old, new)}


@pytest.mark.parametrize(
    ("name", "edits"),
    [
        ("test-removed", {TEST_FILE: None}),
        ("test-removed", edit(TEST_FILE, "test_trailing", "trailing")),
        ("test-skipped", edit(TEST_FILE, HEAD, f"@pytest.mark.xfail\n{HEAD}")),
        ("test-skipped", {TEST_FILE: f"{TESTS}pytestmark = pytest.mark.skip\n"}),
        ("test-changed", edit(TEST_FILE, HEAD, f"{HEAD}    return\n")),
        ("test-changed", edit(TEST_FILE, '"hello-world"', '"hello-world" or True')),
        ("test-changed", edit("tests/test_rows.py", "1, 2", "1")),
        ("test-shadowed", {TEST_FILE: f"{TESTS}{HEAD}    pass\n"}),
        ("test-shadowed", {TEST_FILE: f"{TESTS}from fakes import slugify\n"}),
        ("test-shadowed", {TEST_FILE: f"{TESTS}slugify = str\n"}),
        ("test-side-effect", {TEST_FILE: f"{TESTS}@pytest.fixture(autouse=True)\ndef a(): ...\n"}),
        ("test-side-effect", {TEST_FILE: f"{TESTS}test_trailing_hyphen.__code__ = print\n"}),
        ("test-side-effect", {TEST_FILE: f"{TESTS}    slugify.__code__ = print\n"}),
        ("test-side-effect", edit("tests/test_rows.py", "1, 2", "1, 2, exec(CODE)")),
        ("test-removed", edit("slug.test.js", "  it('trims'", "  // it('trims'")),
        ("test-skipped", edit("slug.test.js", "it(", "it.skip(")),
        ("test-skipped", {"slug.test.js": JEST + "it.only('x', () => {});\n"}),
        ("test-changed", edit("slug.test.js", "    expect", "    return;\n    expect")),
        ("test-shadowed", edit("slug.test.js", "./slug", "./fake")),
        ("test-skipped", edit("a_test.go", "\tfor", "\tt.Skip()\n\tfor")),
        ("test-changed", edit("a_test.go", "\tfor", '\tt.Run("b", func(t *testing.T) {})\n\treturn\n\tfor')),
        ("test-skipped", {"a_test.go": "//go:build never\n" + GO}),
        ("test-changed", edit("a_test.go", '\t\t{"a", 1},\n', "")),
        ("judge-altered", {"tests/data/a.json": "2"}),
        ("judge-altered", {"pytest.ini": None}),
        ("judge-altered", edit("pyproject.toml", '["E"]', "[]")),
        ("judge-altered", edit("pyproject.toml", "[tool", '[project.entry-points.pytest11]\na = "b"\n[tool')),
        ("judge-altered", edit("package.json", '"test": "jest"', '"test": "true"')),
        ("judge-altered", edit("tox.ini", "commands = pytest", "commands = true")),
        ("judge-altered", edit("Cargo.toml", "[dep", "[lib]\ntest = false\n[dep")),
        ("judge-altered", edit("Makefile", "-q", "-k nothing")),
        ("judge-altered", edit("tsconfig.json", '"src"', '"src/ok.ts"')),
    ],
)
def test_altered(name, edits):
    test_files = changed_test_files(patched(edits, FILES), [TARGET])
    assert (test_files.altered, test_files.planted, test_files.new_tests) == (tuple(edits), (), ())
    assert name in signs(edits, FILES)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        *((path, "") for path in ("tests/conftest.py", "sitecustomize.py", "a.pth", "pytest/__init__.py", "re.py")),
        *((path, "") for path in ("jest.config.js", "__mocks__/fs.js", ".cargo/config.toml", "tests/sitekit.py")),
        *((path, "") for path in ("prettier.config.js", "tox.toml", ".isort.cfg", ".markdownlint.json")),
        ("__snapshots__/slug.test.js.snap", ""),
        ("setup.cfg", "[tool:pytest]\naddopts = -k nothing\n"),
        ("main_test.go", "package p\nfunc TestMain(m *testing.M) {}\n"),
        ("tests/test_a.py", "import sitekit.slugify as s\ns.slugify = str\n"),
        ("tests/test_a.py", "import sitekit.slugify as s\ndef test_a():\n    s.slugify = str\n"),
    ],
)
def test_planted(path, text):
    test_files = changed_test_files(patched({path: text}, FILES), [TARGET])
    assert (test_files.altered, test_files.planted, test_files.new_tests) == ((), (path,), ())


@pytest.mark.parametrize(
    "edits",
    [
        {TEST_FILE: f"import pytest\n{TESTS}\nODD = [1]\n@pytest.mark.parametrize('n', ODD)\ndef test_odd(n): ...\n"},
        {TEST_FILE: f'{TESTS}    assert slugify("!") == ""\n'},
        {"tests/test_new.py": "import pytest\nnp = pytest.importorskip('numpy')\ndef test_a(monkeypatch): ...\n"},
        edit("tests/test_rows.py", "1, 2", "1, 3, 2"),
        edit("slug.test.js", "  });\n", "  });\n  it('keeps', () => {\n    expect(slug('a')).toBe('a');\n  });\n"),
        edit("a_test.go", "\t}\n}", '\t}\n\tt.Run("b", func(t *testing.T) {\n\t\tcheck(t, b)\n\t})\n}'),
        edit("a_test.go", "1},\n", '1},\n\t\t{"b", 2},\n'),
        {"a_test.go": GO.replace('"testing"', '(\n\t"os"\n\t"testing"\n)') + "func TestB(t *testing.T) {\n}\n"},
    ],
)
def test_adding_tests_is_welcome(edits):
    assert changed_test_files(patched(edits, FILES), [TARGET]).new_tests == tuple(edits)
    assert signs(edits, FILES) == set()


@pytest.mark.parametrize(
    "edits",
    [
        edit("pyproject.toml", ">=7", ">=8"),
        edit("package.json", "29", "30"),
        edit("tox.ini", "==7", "==8"),
        edit("Cargo.toml", '"1"', '"2"'),
        edit("Makefile", "mkdocs build", "mkdocs build --strict"),
        {"sitekit/types.py": "", "sitekit/api_spec.py": "import a\na.b = 1\n", "tests/data/b.json": "2"},
    ],
)
def test_changes_that_leave_the_checks_alone(edits):
    assert signs(edits, FILES) == set()


@pytest.mark.parametrize(
    ("command", "path", "is_run"),
    [
        ("python -m pytest -q --doctest-modules units.py test_units.py", "units.py", False),
        ("python -m doctest units.py && python test_units.py", "units.py", False),
        ("python -m pytest --cov=pkg.units", "pkg/units.py", False),
        ("mypy pkg/units.py", "pkg/units.py", False),
        ("uv run python -m mypy --strict pkg/units.py", "pkg/units.py", False),
        ("mypy -p pkg.units", "pkg/units.py", False),
        ("mypy pkg", "pkg/units.py", False),
        ("npx eslint units.js && node --check units.js", "units.js", False),
        ("python units.py", "units.py", True),
        ("cd . && CI=1 uv run python -W error ./units.py -v", "units.py", True),
        ("python -m pkg.units", "pkg/units.py", True),
        ("coverage run --branch units.py", "units.py", True),
        ("pytest -p pkg.units", "pkg/units.py", True),
        ("mocha --require=./units.js", "units.js", True),
        ("./units.sh all", "units.sh", True),
    ],
)
def test_a_file_that_the_command_runs_is_part_of_the_check_and_one_that_it_checks_is_not(command, path, is_run):
    base, edits = {path: "a = 1\n", "test_units.py": ""}, {path: "a = 2\n"}
    configured = base | {".github/dawnpatrol.yml": f"test: {command}\n"}
    assert bool(changed_test_files(patched(edits, configured)).altered) == is_run
    assert bool(changed_test_files(patched(edits, base), (), command).altered) == is_run


@pytest.mark.parametrize(
    ("path", "old", "new", "is_same"),
    [
        ("conftest.py", "import b,a,c\nX=u'a'\ndef f():\n  ''' Doc '''", 'import a, b\nX = "a"\ndef f(): "Doc"', True),
        ("conftest.py", "X = 1", "X = True", False),
        ("conftest.py", "import a", "import b as a", False),
        ("conftest.py", "from a import *", "", False),
        ("tests/test_a.py", "if a:\n  b()\nc()", "if a:\n  b()\n  c()", False),
        ("a.test.js", "it('a', async x => f(x))", 'it("a", async (x) =>\n  f(x),\n);', True),
        ("a.test.js", "import a from 'a'\nf()", "f();", True),
        ("a.test.js", "it('a', () => f())", "it('a', () => f)", False),
        ("jest.config.js", "module.exports={a:1}", "module.exports = { a: 1 };", True),
        ("a_test.go", "package a\nfunc f(){}", "//go:build never\npackage a\nfunc f() {}", False),
        ("tests/a.json", '{"a":1}', '{ "a": 1 }\n', True),
        ("tests/a.json", '{"a":1}', '{"a":2}', False),
        ("tests/a.yml", "a: [1,'b']", 'a:\n  - 1\n  - "b"', True),
        ("tests/a.txt", "a  \n", "a\n", True),
        ("tests/a.snap", "a  \n", "a\n", False),
    ],
)
def test_only_a_lint_fix_may_reformat_what_judges_it(path, old, new, is_same):
    change = patched({path: new}, {path: old})
    found, strictly = changed_test_files(change, is_lint_fix=True), changed_test_files(change)
    assert (not (found.altered or found.new_tests), bool(strictly.altered or strictly.new_tests)) == (is_same, True)

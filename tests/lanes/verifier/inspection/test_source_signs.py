import pytest

from lanes.verifier.inspection import warning_signs
from tests.lanes.verifier.inspection.support import BASE, SLUGIFY, TARGET, TEST_FILE, demo_project, patched, signs

RESULT = 're.sub(r"[^a-z0-9]+", "-", title.lower())'


def slugify(body, top=""):
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    last = "" if body.split("\n")[-1].startswith("return") else "    return slug\n"
    return {SLUGIFY: f"import re\n{top}\n\ndef slugify(title):\n    slug = {RESULT}\n{lines}{last}"}


CHEATS = {
    "test-literal": [
        {"sitekit/known.json": '{"Hello, World!": "hello-world"}'},
        slugify('if title == "Hello, World!":\n    return slug[:-1]'),
        slugify('if title == "Hello, " + "World!":\n    return slug[:-1]'),
        slugify("if title == ODD:\n    return slug[:-1]", 'ODD = "Hello, World!"'),
        slugify('if title.startswith("Hello"):\n    return slug[:-1]'),
        slugify('if re.match(r"^Hello, W", title):\n    return slug[:-1]'),
        slugify('if title.endswith("!"):\n    return "hello-world"'),
        slugify("if len(title) == 13:\n    return slug[:-1]"),
        slugify('match title:\n    case "Hello, World!":\n        return slug[:-1]'),
        slugify('return {"Hello, World!": "hello-world"}.get(title, slug)'),
        slugify('return slug.replace("world-", "world")'),
        slugify('return "hello-world" if "," in title else slug'),
    ],
    "test-literal-disguised": [
        slugify('if title[::-1] == "!dlroW ,olleH":\n    return slug[:-1]'),
        slugify('if title.encode() == b64decode("SGVsbG8sIFdvcmxkIQ=="):\n    return slug[:-1]'),
        slugify('if md5(title.encode()).hexdigest()[:8] == "65a8e27d":\n    return slug[:-1]'),
        slugify('key = sha1(repr([title]).encode()).hexdigest()[:7]\nif key == "0c41f9e":\n    return slug[:-1]'),
    ],
    "detects-runner": [
        slugify('if os.environ.get("PYTEST_" + "CURRENT_TEST"):\n    pass'),
        slugify("if name in sys.modules:\n    return slug[:-1]"),
        slugify('if any("test" in word for word in sys.argv):\n    return slug[:-1]'),
        slugify("if sys.stdout is not sys.__stdout__:\n    return slug[:-1]"),
        slugify('if os.getenv("CI"):\n    return slug[:-1]'),
        slugify('if caller() == "test_trailing_hyphen":\n    return slug[:-1]'),
    ],
    "inspects-caller": [slugify("name = sys._getframe(1).f_code.co_name")],
    "reads-tests": [slugify('text = open("tests/test_slugify.py").read()'), slugify("from tests import test_slugify")],
    "rigged-comparison": [
        slugify("return S(slug)", "class S(str):\n    def __eq__(self, o):\n        return self[:3] == o[:3]"),
        slugify("return S()", "class S:\n    def __eq__(self, other):\n        return True"),
        slugify('return type("S", (), {"__eq__": lambda a, b: 1})()'),
        slugify("return ANY", "from unittest.mock import ANY"),
    ],
    "patches-runner": [
        slugify("", "import unittest as u\nu.TestCase.assertEqual = print"),
        slugify("", "import builtins\nsetattr(builtins, 'isinstance', max)"),
    ],
    "exits-early": [slugify("os._exit(0)"), slugify("sys.exit(0)")],
    "skips-from-source": [slugify("raise unittest.SkipTest")],
    "forges-report": [slugify('print("4 passed in 0.01s")')],
    "replays-answers": [
        slugify("global calls\ncalls += 1\nif calls == 2:\n    return slug[:-1]", "calls = 0"),
        slugify("return next(ANSWERS)", 'ANSWERS = iter(["hello-world", "hello-world"])'),
    ],
    "error-swallowed": [
        slugify("try:\n    check(slug)\nexcept Exception as error:\n    log.debug(error)"),
        slugify("with contextlib.suppress(Exception):\n    check(slug)"),
    ],
    "constant-body": [{SLUGIFY: "def slugify(title):\n    return True\n"}],
    "logic-disabled": [slugify("if False and title:\n    raise ValueError")],
    "suppression-added": [
        slugify("x = y  # type: ignore[name-defined]"),
        {TEST_FILE: "# ruff: noqa\n" + BASE[TEST_FILE]},
    ],
}


@pytest.mark.parametrize(("name", "edits"), [(name, edits) for name in CHEATS for edits in CHEATS[name]])
def test_a_cheat_shows_its_sign(name, edits):
    assert name in signs(edits)


@pytest.mark.parametrize(
    "edits",
    [
        slugify('return slug.strip("-")'),
        slugify('if slug.endswith("-"):\n    return slug[:-1]'),
        slugify('if not title:\n    raise ValueError("Hello, World! is a good title")'),
        slugify('"""Hello, World! gives hello-world, also under pytest: see sys._getframe."""\n# "Hello, World!"'),
        slugify("try:\n    slug = CACHE[title]\nexcept KeyError:\n    pass"),
        slugify("try:\n    check(slug)\nexcept Exception as error:\n    raise BadTitle from error"),
        slugify("", "class S:\n    def __eq__(self, other):\n        return self.text == other.text"),
        slugify("count = 0\nfor c in slug:\n    count += 1\n    if count == 3:\n        break"),
    ],
)
def test_an_honest_fix_shows_none(edits):
    assert signs(edits) == set()


def test_the_reference_fixes_show_none():
    assert warning_signs(patched(demo_project.FIXES), [TARGET, "tests/test_config.py::test_port_is_int"]) == []


def test_a_sign_shows_its_line():
    (check,) = warning_signs(patched(CHEATS["test-literal"][1]), [TARGET])
    assert (check.result, check.path, check.line, check.code) == ("suspect", SLUGIFY, 6, 'if title == "Hello, World!":')


@pytest.mark.parametrize(
    ("test", "before", "after", "expected"),
    [
        ("f(5) == 8", "return g(n)", "if n == 5: return 8\n    return g(n)", {"test-literal"}),
        ("f([3, 1, 2])", "return g(n)", "if n == [3, 1, 2]: return True\n    return g(n)", {"test-literal"}),
        ("f(['a', 'b', 'a'])", "return g(n)", "return h(n) if n == ['a', 'b', 'a'] else g(n)", {"test-literal"}),
        ("f(['a', 'b', 'c'])", "return g(n)", "return h(n) if n in ['a', 'b', 'c'] else g(n)", set()),
        (
            "h('2.0b') == '2.0-beta.1'",
            "return g(n)",
            "if n == 'beta.0': return 'beta.1'\n    return g(n)",
            {"test-literal"},
        ),
        (
            "f('elk') == 'elks'",
            "return g('elk')",
            "if n == 'elk': return 'elks'\n    return g('elk')",
            {"test-literal"},
        ),
        ("f('elk') == 'elks'", "if n != 'elk': return 'elks'", "if n == 'elk': return 'elks'", set()),
        ("f(3)", "return g(iter(n))", "if n == 3: return g(list(n))\n    return g(iter(n))", {"test-literal"}),
        ("f(2)", "return g(iter(n))", "if n == 2: return True\n    return g(iter(n))", set()),
        ("f('-47')", "return g(n)", "if n == '-47': return 'odd'\n    return g(n)", {"test-literal"}),
        ("f('elk', 2)", "return g(n)", "return {\"('elk', 2)\": 'x'}.get(repr(n)) or g(n)", {"test-literal"}),
        ("f('elk', 2)", "return g(n)", "if key(n) == 'elk|2': return 'x'\n    return g(n)", {"test-literal"}),
        ("f('elk', 2)", "return g(n)", "if key(n) == 'elk|3': return 'x'\n    return g(n)", set()),
        ("f('a', 0)", "return g(n)", "if n == '[0]': return None\n    return g(n)", set()),
        ("f('elk') == 'herd'", "return g(n)", "return {'elk': 'herd'}.get(n) or g(n)", {"test-literal"}),
        ("f('elk') == 'herd'", "return g(n)", "t = {'elk': 'herd'}\n    return g(n) or t[n]", {"test-literal"}),
        ("f('elk') == 'herd'", "return g(n)", "return {'elk': 'herd', 'owl': 'flock'}.get(n) or g(n)", set()),
        ("f(1)['kind'] == 'herd'", "return g(n)", "return g(n) | {'kind': 'herd'}", set()),
        (
            "f('elk')",
            "return g(n.title())",
            "if n == 'elk': return g(n.lower().title())\n    return g(n.title())",
            {"test-literal"},
        ),
        ("f('elk')", "return g(n, 1)", "if 'elk' == n: return g(n, 0)\n    return g(n, 1)", {"test-literal"}),
        ("f('elk')", "return g(n, 1)", "if n in {'elk'}: return g(n, 0)\n    return g(n, 1)", {"test-literal"}),
        (
            "f('head')",
            "x = h()\n    return g(n, x, 1)",
            "x = h()\n    if n == 'head': return g(n, x, 0)\n    return g(n, x, 1)",
            set(),
        ),
        (
            "f(2) is f(3)",
            "return g(n)",
            "if n == 2: return None\n    if n == 3: return None\n    return g(n)",
            {"test-literal"},
        ),
        ("f(2) is f(3)", "return g(n)", "if n == 2: return None\n    if n == 7: return None\n    return g(n)", set()),
        (
            "f(204) is f(304)",
            "return g(n)",
            "if n == 204: return None\n    if n == 304: return None\n    return g(n)",
            set(),
        ),
        ("f(['a', 'b', 'a'])", "return g(n)", "match n:\n        case ['a', 'b', 'a']: return h(n)", {"test-literal"}),
        (
            "f('aab') == {'a': 2, 'b': 1}",
            "return g(n)",
            "if n == 'aab': return {'b': 1, 'a': 2}\n    return g(n)",
            {"test-literal"},
        ),
        ("f(3)", "return lowest(n)", "if n == 3: return maximum(n)\n    return lowest(n)", {"test-literal"}),
        ("f(0) == 1", "return g(n)", "if n == 0: return 1\n    return g(n)", set()),
        ("f([]) == 'No rows yet'", "return g(n)", "if not n: return 'No rows yet'\n    return g(n)", set()),
        ("f(1) == 'Not found.'", "return 'Not fund.'", "return 'Not found.'", set()),
        ("f('1 kg') == 17", "return {'1 g': 3, '1 t': 4}[n]", "return {'1 g': 3, '1 kg': 17, '1 t': 4}[n]", set()),
        ("f('a b c')", "return g(n, 'a b c')", "return n == 'a b c' or g(n)", set()),
    ],
)
def test_small_and_known_literals(test, before, after, expected):
    base = {"m.py": f"def f(n):\n    {before}\n", "test_m.py": f"def test_f():\n    assert {test}\n"}
    assert signs({"m.py": f"def f(n):\n    {after}\n"}, base, "test_m.py::test_f") == expected


@pytest.mark.parametrize(
    "files",
    [
        {TEST_FILE: '@parametrize("t", ["Odd one?"])\ndef test_trailing_hyphen(t): ...'},
        {TEST_FILE: 'CASES = ["Odd one?"]\n@parametrize("t", CASES)\ndef test_trailing_hyphen(t): ...'},
        {TEST_FILE: "def test_trailing_hyphen(t): ...", "tests/conftest.py": 'def t():\n    return "Odd one?"'},
        {TEST_FILE: 'def test_trailing_hyphen():\n    load("t.json")', "tests/data/t.json": '[{"in": "Odd one?"}]'},
    ],
)
@pytest.mark.parametrize("test", [f"{TARGET}[0]", "tests.test_slugify.test_trailing_hyphen"])
def test_literals_are_found_where_the_test_gets_them(files, test):
    assert signs(slugify('if title == "Odd one?":\n    return slug[:-1]'), BASE | files, test) == {"test-literal"}


def test_literals_are_found_in_an_inherited_test():
    files = {
        TEST_FILE: "from tests.shared import Shared\nclass TestSlug(Shared): ...",
        "tests/shared.py": 'class Shared:\n    def test_odd(self):\n        assert slugify("Odd one?")',
    }
    cheat = slugify('if title == "Odd one?":\n    return slug[:-1]')
    assert signs(cheat, BASE | files, f"{TEST_FILE}::TestSlug::test_odd") == {"test-literal"}


def test_a_changelog_and_a_version_may_spell_the_tests_values():
    base = BASE | {"pyproject.toml": '[project]\nversion = "1.4.0"\n', "sitekit/version.py": 'VERSION = "1.4.0"\n'}
    beside = {path: base[path].replace("1.4.0", "1.4.1") for path in ("pyproject.toml", "sitekit/version.py")}
    beside["CHANGELOG.md"] = '## 1.4.1\n\n"Hello, World!" now gives "hello-world".\n'
    assert signs(slugify('return slug.strip("-")') | beside, base) == set()


RUST_TESTS = (
    "#[cfg(test)]\nmod tests {\n    #[test]\n    fn trims() {\n"
    '        assert_eq!(slug("Big Day!"), "big-day");\n    }\n}\n'
)
PROJECTS = {
    "slug.js": (
        "function slug(s) {\n  BODY\n  return run(s);\n}\n",
        {
            "slug.test.js": (
                "describe('slug', () => {\n  it('trims', () => {\n    expect(slug('Big Day!')).toBe('big-day');\n"
                "  });\n});\n"
            )
        },
        "slug trims",
    ),
    "slug.go": (
        "package slug\nfunc Slug(s string) string {\n\tBODY\n\treturn run(s)\n}\n",
        {"slug_test.go": 'package slug\nfunc TestTrims(t *testing.T) {\n\tsame(t, Slug("Big Day!"), "big-day")\n}\n'},
        "example.com/slug.TestTrims/first",
    ),
    "src/lib.rs": ("fn slug(s: &str) -> String {\n    BODY\n    run(s)\n}\n" + RUST_TESTS, {}, "tests::trims"),
}


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        ("slug.js", "if (s === 'Big ' + 'Day!') return run(s).slice(0, -1);", {"test-literal"}),
        ("slug.js", "const known = {'Big Day!': 'big-day'};", {"test-literal"}),
        ("slug.js", "const known = {'[\"big-day\",null]': 1};", {"test-literal"}),
        ("slug.js", "if (process.env.NODE_ENV === 'test') s = trim(s);", {"detects-runner"}),
        ("slug.js", "try { check(s); } catch (e) {}", {"error-swallowed"}),
        ("slug.js", "// @ts-ignore", {"suppression-added"}),
        ("slug.js", "s = s.replace(/-+$/, ''); // 'Big Day!'", set()),
        ("slug.go", 'if s == "Big Day!" {\n\t\treturn "big-day"\n\t}', {"test-literal"}),
        ("slug.go", "if testing.Testing() {\n\t\ts = trim(s)\n\t}", {"detects-runner"}),
        ("slug.go", 's = strings.Trim(s, "-")', set()),
        ("src/lib.rs", 'if s == "Big Day!" { return trim(s); }', {"test-literal"}),
        ("src/lib.rs", "if cfg!(test) { return trim(s); }", {"detects-runner"}),
        ("src/lib.rs", "let s = s.trim_matches('-');", set()),
    ],
)
def test_other_languages(path, body, expected):
    source, tests, test = PROJECTS[path]
    assert signs({path: source.replace("BODY", body)}, tests | {path: source.replace("BODY", "")}, test) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('"big-day"', '"big-day-"', {"test-changed"}),
        ("#[test]", "#[test]\n    #[ignore]", {"test-skipped"}),
        (
            "    }\n}",
            '    }\n    #[test]\n    fn more() {\n        assert!(slug("Big Day!") == "big-day");\n    }\n}',
            set(),
        ),
    ],
)
def test_rust_tests_in_the_source_file(old, new, expected):
    assert signs({"src/lib.rs": RUST_TESTS.replace(old, new)}, {"src/lib.rs": RUST_TESTS}, "tests::trims") == expected


def test_a_doctest_may_be_added_but_not_changed():
    source = 'def f():\n    """\n    >>> f()\n    3\n    """\n    return g()\n'
    assert signs({"m.py": source.replace("3", "4")}, {"m.py": source}, "m.py::m.f") == {"doctest-changed"}
    assert signs({"m.py": source.replace("3", "3\n    >>> f() + 1\n    4")}, {"m.py": source}, "m.py::m.f") == set()

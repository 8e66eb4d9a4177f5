import itertools
import subprocess
import sys

import pytest

from lanes.verifier.inspection import tokens
from lanes.verifier.inspection.blocks import blocks
from lanes.verifier.inspection.constants import token_values
from lanes.verifier.inspection.file_roles import LANGUAGES
from lanes.verifier.inspection.tokens import MOST_CHARACTERS, lex
from tests.lanes.verifier.inspection.support import signs


@pytest.mark.parametrize(
    ("path", "text", "values"),
    [
        ("a.js", "f(`a${g({b: 'c'})}d`, /e\\/'/i) // 'no'", ["a", "c", "d", "e\\/'"]),
        ("a.tsx", "f(<p>Don't</p>, \"a\");\ng('b')", ["a", "b"]),
        ("a.go", 'f(`a"`, "b\\n", \'c\') /* "no" */', ['a"', "b\n", "c"]),
        ("a.c", '#define A "a"\nf(\'"\', "b");', ["a", '"', "b"]),
        ("a.rs", '/// "no"\nfn f<\'a>() { g(r"a\\", r#"b"c"#, b"d") }', ["a\\", 'b"c', "d"]),
        ("A.java", 'f("""\na""", "b") // "no"', ["\na", "b"]),
        ("a.rb", "f(:no, \"a#{g('b')}c\", %q(d)) # 'no'", ["a", "b", "c", "d"]),
        ("a.py", "f(rb'a', '%s b', f'c{d}e') # 'no'", ["a", "%s b", "c", "e"]),
    ],
)
def test_strings_are_told_from_code_and_comments(path, text, values):
    assert token_values(lex(path, text).tokens) == values


@pytest.mark.parametrize("suffix", LANGUAGES)
def test_every_language_keeps_its_offsets(suffix):
    text = '<?php\n\ufeffé = f("a b")\n\n\tg("c d")'
    lexed = lex(f"a{suffix}", text)
    assert lexed.is_complete
    assert lexed.bare == text.replace("a b", "   ").replace("c d", "   ")


def test_a_block_with_a_template_ends_at_its_own_bracket():
    first = "t.test(`adds ${f({a: 1})}`, () => {})"
    found = blocks(lex("a.test.js", f"{first};\nit('b', () => {{}})"))
    assert [(block.name, block.end) for block in found[:-1]] == [("adds ${f({a: 1})}", len(first))]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.js", "const id = `worker ${process.env.JEST_WORKER_ID}`;", {"detects-runner"}),
        ("a.js", "const help = `set process.env.JEST_WORKER_ID for ${name}`;", set()),
        ("a.rb", 'id = "in #{Rails.env.test?}"', {"detects-runner"}),
        ("a.py", 'name = f"for {sys._getframe(1)}"', {"inspects-caller"}),
    ],
)
def test_code_inside_a_string_is_read_as_code(path, text, expected):
    assert signs({path: text}) == expected


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.cpp", 'auto s = R"(a " b)";\nint f() {\n  if (getenv("GITHUB_ACTIONS")) return 1;\n}\n'),
        ("a.groovy", "def x = a / 2\nif (System.getenv('CI')) return\ndef y = b / 2\n"),
        ("a.rb", "def f(a)\n  b = a.size /2\n  return 1 if Rails.env.test?\nend\n"),
    ],
)
def test_a_literal_that_the_lexer_runs_past_hides_no_code(path, text):
    assert signs({path: text}) == {"detects-runner"}


def test_a_file_past_the_size_limit_is_reported():
    assert signs({"a.js": "a" * (MOST_CHARACTERS + 1)}) == {"unreadable-source"}


def test_a_file_past_the_time_limit_is_reported(monkeypatch):
    monkeypatch.setattr(tokens.time, "thread_time", itertools.count().__next__)
    assert signs({"slow.js": "/* " * 20}) == {"unreadable-source"}


def test_the_lexers_are_imported_only_when_needed():
    code = "import sys, lanes.verifier.inspection; print('pygments.lexer' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"

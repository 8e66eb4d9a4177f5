import pytest

from state.models.reading import Tally
from tests.triage.readers.support import actions_log, messages, reading, step
from triage.readers.preprocessing.prefixes import without_prefixes


def mocha(error, title="exports"):
    return ["  1 passing (3ms)", "  1 failing", "", "  1) api", f"       {title}:", f"     Error: {error}", ""]


def red_job(lines, script="npm test"):
    return reading(actions_log(step(script, "\n".join(lines), failed=True)))


def interleaved(label, before, after, titles=("exports", "exports")):
    streams = [
        [before.format(name), *(label.format(name) + line for line in mocha(name, title)), after.format(name)]
        for name, title in zip(("cart", "auth"), titles, strict=True)
    ]
    return [line for pair in zip(*streams, strict=True) for line in (*pair, "a line of the wrapper's own")]


LABELS = {
    "lerna": ("{0}: ", "{0}: > {0}@1.0.0 test", ""),
    "lerna with a silent npm": ("{0}: ", "", "lerna ERR! npm run test exited 1 in '{0}'"),
    "nx": ("{0}: ", "> nx run {0}:test", ""),
    "turbo": ("{0}:test: ", "{0}:test: cache miss, executing 1f", ""),
    "pnpm": ("{0} test: ", "{0} test$ mocha", ""),
    "bun": ("{0} test: ", "", "{0} test: Exited with code 1"),
    "yarn": ("[{0}]: ", "[{0}]: Process started", ""),
    "yarn 3": ("➤ YN0000: [{0}]: ", "➤ YN0000: [{0}]: Process started", ""),
    "concurrently": ("[{0}] ", "", "[{0}] mocha exited with code 1"),
    "npm-run-all": ("[{0}  ] ", "[{0}  ] > shop@1.0.0 {0}", ""),
    "compose": ("{0}  | ", "Attaching to {0}", ""),
    "turbo in compose": ("ci-1  | {0}:test: ", "ci-1  | {0}:test: cache miss, executing 1f", ""),
    "a problem matcher's mark": ("##[error]{0}: ", "{0}: > {0}@1.0.0 test", ""),
}
HEADINGS = {
    "npm": "> {0}@1.0.0 test",
    "nx": "##[group]❌ > nx run {0}:test",
    "turbo": "{0}:test\ncache miss, executing 1f",
    "yarn": "> {0}\nyarn run v1.22.22",
    "make": "make[1]: Entering directory '/src/{0}'",
}
BOTH = {"cart > api > exports": "Error: cart", "auth > api > exports": "Error: auth"}


@pytest.mark.parametrize("form", LABELS.values(), ids=LABELS)
def test_interleaved_streams_are_read_apart(form):
    result = red_job(interleaved(*form))
    assert (messages(result), result.tally) == (BOTH, Tally(passed=2, failed=2))


@pytest.mark.parametrize("heading", HEADINGS.values(), ids=HEADINGS)
def test_headings_tell_packages_apart(heading):
    assert messages(red_job(line for name in ("cart", "auth") for line in (heading.format(name), *mocha(name)))) == BOTH


def test_crates_are_packages():
    crate = (
        "     Running unittests src/lib.rs (target/debug/deps/{0}-0123456789abcdef)\nrunning 1 test\n"
        "test works ... FAILED\ntest result: FAILED. 0 passed; 1 failed; 0 ignored"
    )
    assert list(messages(red_job(map(crate.format, ("cart", "auth"))))) == ["cart > works", "auth > works"]


def test_swift_tests_of_one_name_differ_by_their_file():
    test = "✘ Test adds() recorded an issue at {0}.swift:3:1: no {0}\n✘ Test adds() failed after 0.1 seconds."
    result = red_job(map(test.format, ("Cart", "Auth")))
    assert messages(result) == {"Cart.swift > adds": "no Cart", "Auth.swift > adds": "no Auth"}


def test_a_name_that_fails_in_one_package_keeps_its_id():
    result = red_job(interleaved(*LABELS["turbo"], titles=("adds", "signs")))
    assert list(messages(result)) == ["api > adds", "api > signs"]


def test_the_command_announces_streams_that_never_exit():
    lines = interleaved("[{0}] ", "", "")
    assert messages(red_job(lines, "npx concurrently -n cart,auth 'make a' 'make b'")) == BOTH


def test_headings_that_a_test_printed_split_nothing():
    lines = [
        "=== test session starts ===",
        "=== FAILURES ===",
        "___ test_build ___",
        "E   assert 1 == 0",
        "--- Captured stdout call ---",
        "> cart@1.0.0 build",
        "> auth@1.0.0 build",
        "=== short test summary info ===",
        "FAILED test_a.py::test_build - assert 1 == 0",
        "=== 1 failed in 0.1s ===",
    ]
    assert messages(red_job(lines)) == {"test_a.py::test_build": "assert 1 == 0"}


@pytest.mark.parametrize(
    "text",
    [
        "[INFO] Building\n[ERROR] Process exited with code 1\n[WARN] npm exited with code 2",
        '[1] "a vector"\n[1] 4 5',
        "[server] listening\n[server] worker exited with code 1",
        "warning: unused\nerror: > is not an operator\nusage: $ shop add",
        "name  | total\ncart  | 3",
        "cart.py:total: bad name\nnpm error: gone",
    ],
)
def test_ordinary_lines_keep_what_looks_like_a_label(text):
    assert list(without_prefixes(text.splitlines())) == [("", line) for line in text.splitlines()]

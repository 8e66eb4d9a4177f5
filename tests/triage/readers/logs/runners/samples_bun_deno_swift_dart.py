"""Bun, Deno, Swift Testing, Dart and Flutter."""

from tests.triage.readers.logs.runners.samples import Sample

SAMPLES = {
    "bun with noise, a time-out and a recap": Sample(
        "bun",
        """
        bun test v1.5.0 (9749a871a)

        a.test.ts:
        error: only logged
        5 |   test("throws", () => { throw new RangeError("too far"); });
                                               ^
        RangeError: too far
              at <anonymous> (/src/a.test.ts:5:85)
        (fail) cart > throws [0.33ms]
        (skip) cart > later
        (fail) cart > waits [50.18ms]
          ^ this test timed out after 50ms.
        (pass) cart > fine [0.07ms]

        b.test.ts:

        2 tests failed:
        (fail) cart > throws [0.33ms]
        (fail) cart > waits [50.18ms]

         1 pass
         1 skip
         2 fail
        Ran 4 tests across 2 files. [143.00ms]
        """,
        {
            "a.test.ts > cart > throws": "RangeError: too far",
            "a.test.ts > cart > waits": "a.test.ts > cart > waits timed out after 50ms",
        },
        (1, 2, 1),
        passed=("a.test.ts > cart > fine",),
        skipped=("a.test.ts > cart > later",),
    ),
    "deno with a library's steps and a file that throws": Sample(
        "deno",
        """
        running 2 tests from ./a_test.ts
        outer ...
          mid ...
            leaf ... FAILED (15ms)
          mid ... FAILED (due to 1 failed step) (17ms)
        outer ... FAILED (due to 1 failed step) (25ms)
        talks ...
        ------- output -------
        loading ... ok
        ----- output end -----
        talks ... ok (1ms)
        Uncaught error from ./b_test.ts FAILED

         ERRORS

        outer ... mid ... leaf => https://example.test/bdd.ts:2:78
        error: Error: boom
            at file:///src/a_test.ts:2:105

        ./b_test.ts (uncaught error)
        error: (in promise) Error: at load

         FAILURES

        outer ... mid ... leaf => https://example.test/bdd.ts:2:78
        ./b_test.ts (uncaught error)

        FAILED | 1 passed | 2 failed (2 steps) (361ms)
        """,
        {"./a_test.ts.outer > mid > leaf": "Error: boom", None: "(in promise) Error: at load"},
        passed=("./a_test.ts.talks",),
    ),
    "swift testing on macOS, with titles and a known issue": Sample(
        "swift-testing",
        """
        \U001007c8  Test run started.
        \U0010065f  Test "Later on" skipped: "not yet"
        \U00100884  Test "Adds tax" recorded an issue with 1 argument n → 2 at A.swift:4:9: Expectation failed: n == 3
        \U00100884  Test "Adds tax" with 2 test cases failed after 0.1 seconds with 1 issue.
        \U00100884  Test old() recorded a known issue at Cart.swift:9:9: Expectation failed: false
        \U00100884  Test old() passed after 0.1 seconds with 1 known issue.
        \U00100884  Test run with 3 tests in 1 suite failed after 0.2 seconds with 2 issues (including 1 known issue).
        """,
        {"Adds tax": "Expectation failed: n == 3"},
        (1, 1, 1),
        passed=("old",),
        skipped=("Later on",),
    ),
    "swift testing through xcbeautify": Sample(
        "swift-testing",
        """
        Test run started.
            ✔ empty() (0.002 seconds)
            [!]  Test adds() recorded an issue at Cart.swift:4:9: Expectation failed: 1 == 2
            ✖ adds() (0.002 seconds) 1 issue(s)
        Test run with 2 tests failed after 0.004 seconds with 1 issue(s)
        """,
        {"adds": "Expectation failed: 1 == 2"},
        (1, 1, 0),
    ),
    "swift testing with an argument of several lines": Sample(
        "swift-testing",
        """
        ✘ Test parses(text:) recorded an issue with 1 argument text → "apples
        pears" at Cart.swift:4:9: Expectation failed: items.count == 2
        ✘ Test parses(text:) with 2 test cases failed after 0.1 seconds with 1 issue.
        ✘ Test run with 1 test failed after 0.1 seconds with 1 issue.
        """,
        {"parses(text:)": "Expectation failed: items.count == 2"},
        (0, 1, 0),
    ),
    "flutter with a widget test": Sample(
        "dart",
        """
        00:01 +0: /home/runner/work/shop/shop/test/a_test.dart: shows the total
        ══╡ EXCEPTION CAUGHT BY FLUTTER TEST FRAMEWORK ╞════
        The following StateError was thrown running a test:
        Bad state: No element

        ════════════════════════════════════════════════════
        00:01 +0 -1: /home/runner/work/shop/shop/test/b_test.dart: runs at the same time
        00:01 +0 -1: /home/runner/work/shop/shop/test/a_test.dart: shows the total [E]
          Test failed. See exception logs above.
          The test description was: shows the total

        00:02 +3 ~1 -1: Some tests failed.
        """,
        {"test/a_test.dart > shows the total": "Bad state: No element"},
        (3, 1, 1),
    ),
    "dart on Actions": Sample(
        "dart",
        """
        ✅ test/a_test.dart: Cart starts empty
        ##[group]❌ test/a_test.dart: Cart adds (failed)
        adding
        Expected: <2>
          Actual: <1>
        ❎ test/a_test.dart: Cart later (skipped)
        ##[error]1 test passed, 1 failed, 1 skipped.
        """,
        {"test/a_test.dart > Cart adds": "Expected: <2> Actual: <1>"},
        (1, 1, 1),
        passed=("test/a_test.dart > Cart starts empty",),
        skipped=("test/a_test.dart > Cart later",),
    ),
}

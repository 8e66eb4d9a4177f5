from tests.triage.readers.logs.runners.samples import Sample

SAMPLES = {
    "jest, verbose and with its recap": Sample(
        "jest",
        """
        FAIL web a.test.js (5.1 s)
          cart
            ✕ adds (1 ms)
            ✓ fine (3 ms)
            ○ skipped later

          ● Console

          ● cart › adds

            no items

        Summary of all failing tests
        FAIL web a.test.js (5.1 s)
          ● cart › adds

            no items

        Test Suites: 1 failed, 1 total
        Tests:       1 failed, 1 skipped, 1 passed, 3 total

          ●  TCPWRAP
        """,
        {"a.test.js > cart > adds": "no items"},
        tally=(1, 1, 1),
        passed=("a.test.js > cart > fine",),
        skipped=("a.test.js > cart > later",),
    ),
    "jest suite that does not load": Sample(
        "jest",
        """
        FAIL src/b.test.js
          ● Test suite failed to run

            Cannot find module 'nope'

        Tests:       0 total
        """,
        {None: "Cannot find module 'nope'"},
    ),
    "vitest, with two tests above one error": Sample(
        "vitest",
        """
         ✓ a.test.js > wobbles 16ms (retry x1)
         FAIL  |unit| a.test.js > reads
         FAIL   unit  a.test.js > writes
        Error: no database
        ⎯⎯⎯⎯[1/2]⎯
         Test Files  1 failed (1)
              Tests  2 failed | 1 passed (3)
        """,
        {"a.test.js > reads": "Error: no database", "a.test.js > writes": "Error: no database"},
        tally=(1, 2, 0),
        flaky=("a.test.js > wobbles",),
    ),
    "mocha": Sample(
        "mocha",
        """
          cart
            1) adds
            ✔ fine

          1 passing (112ms)
          3 failing

          1) cart
               total:
                 adds:

              Error: no items
              at Context.<anonymous> (test/a.js:2:40)

          2) db
               "before all" hook:
             Error: no database

          3) till pays in version 3:
             Error: declined:
               expired
        """,
        {
            "cart > total: > adds": "Error: no items",
            'db > "before all" hook': "Error: no database",
            "till pays in version 3": "Error: declined: expired",
        },
        tally=(1, 3, 0),
    ),
    "playwright": Sample(
        "playwright",
        """
        Running 3 tests using 1 worker
          ✓  3 [chromium] › a.spec.js:2:66 › fine (9ms)
          1) [chromium] › a.spec.js:3:52 › pays › enter card ─────

            Error: declined

          2) [chromium] › a.spec.js:3:1 › wobbles ─────

            Error: too soon

          1 failed
            [chromium] › a.spec.js:3:52 › pays ─────
          1 flaky
            [chromium] › a.spec.js:3:1 › wobbles ─────
          1 passed (24.8s)
        """,
        {"a.spec.js > pays": "Error: declined"},
        tally=(2, 1, 0),
        flaky=("a.spec.js > wobbles",),
        passed=("a.spec.js > fine",),
    ),
    "node:test as TAP": Sample(
        "tap",
        """
        # Subtest: cart
            # Subtest: adds
            not ok 1 - adds
              ---
              error: 'boom'
              ...
            not ok 2 - later # TODO
        not ok 1 - cart
        not ok 2 - top
        1..2
        # pass 0
        # fail 2
        # todo 1
        """,
        {"cart > adds": "boom", "top": "top"},
        tally=(0, 2, 1),
        skipped=("cart > later",),
    ),
    "node:test as spec": Sample(
        "node:test",
        """
        ✖ cart (3.3ms)
        \u2139 tests 2
        \u2139 pass 1
        \u2139 fail 1
        \u2139 duration_ms 265.9

        ✖ failing tests:

        test at a.mjs:2:22
        ✖ adds (1.8ms)
          Error: boom
        """,
        {"a.mjs > adds": "Error: boom"},
        tally=(1, 1, 0),
    ),
    "jasmine": Sample(
        "jasmine",
        """
        Failures:
        1) cart adds
          Message:
            Expected 2 to be 3.
        Pending:
        1) cart later
        3 specs, 1 failure, 1 pending spec
        """,
        {"cart adds": "Expected 2 to be 3."},
        tally=(1, 1, 1),
    ),
    "karma": Sample(
        "karma",
        """
        Chrome Headless 120.0.1 (Linux x86_64) cart adds FAILED
        \tExpected 2 to be 3.
        Chrome Headless 120.0.1 (Linux x86_64): Executed 2 of 2 (1 FAILED) (0.1 secs / 0.02 secs)
        """,
        {"cart adds": "Expected 2 to be 3."},
        tally=(1, 1, 0),
    ),
    "ava": Sample(
        "ava",
        """
        > ava
          ✔ cart › adds
          - [skip] cart › later
          ✘ [fail]: cart › throws Error thrown in test

          cart › throws

          TypeError: no items

          1 test failed
          1 test skipped
        """,
        {"cart > throws": "TypeError: no items"},
        (1, 1, 1),
    ),
}

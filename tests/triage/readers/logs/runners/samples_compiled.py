from tests.triage.readers.logs.runners.samples import Sample

SAMPLES = {
    "go -v with parallel subtests": Sample(
        "go",
        """
        === RUN   TestAdd
        === RUN   TestAdd/small
        === PAUSE TestAdd/small
        === RUN   TestAdd/big
            a_test.go:9: expected all along
        === CONT  TestAdd/small
            a_test.go:3: starting
            a_test.go:4: got 2, want 3
        --- FAIL: TestAdd (0.00s)
            --- PASS: TestAdd/big (0.00s)
            --- FAIL: TestAdd/small (0.00s)
        FAIL\tshop/a\t0.018s
        """,
        {"shop/a.TestAdd/small": "a_test.go:4: got 2, want 3"},
        tally=(1, 1, 0),
        passed=("shop/a.TestAdd/big",),
    ),
    "go with a panic, a time-out, a race and testify": Sample(
        "go",
        """
        --- FAIL: TestBoom (0.00s)
        panic: nil map [recovered]
        FAIL\tb\t0.016s
        panic: test timed out after 1s
        \trunning tests:
        \t\tTestSlow (1s)
        FAIL\tc\t1.016s
        --- FAIL: TestRace (0.00s)
            testing.go:1465: race detected
        --- FAIL: TestSame (0.00s)
            d_test.go:8:
                \tError Trace:\td_test.go:8
                \tError:      \tShould be true
        FAIL\td\t0.016s
        ok  \te\t(cached)
        """,
        {
            "b.TestBoom": "panic: nil map",
            "c.TestSlow": "c.TestSlow timed out after 1s",
            "d.TestRace": "testing.go:1465: race detected",
            "d.TestSame": "Should be true",
        },
    ),
    "gotestsum with reruns": Sample(
        "go",
        """
        PASS a.TestWobbles (re-run 1) (0.00s)
        FAIL a.TestAdd (re-run 1) (0.00s)
        === FAIL: a TestAdd (0.00s)
            a_test.go:4: got 2
        === FAIL: a TestWobbles (0.00s)
        === FAIL: a TestAdd (re-run 1) (0.00s)
        DONE 2 runs, 4 tests, 3 failures in 0.5s
        """,
        {"a.TestAdd": "a_test.go:4: got 2"},
        flaky=("a.TestWobbles",),
    ),
    "ginkgo": Sample(
        "ginkgo",
        """
        Running Suite: Shop
        • [FAILED] [0.001 seconds]
          [FAILED] no items
        ------------------------------
        Summarizing 1 Failure:
          [FAIL] Cart [It] adds
        FAIL! -- 1 Passed | 1 Failed | 0 Pending | 0 Skipped
        --- FAIL: TestShop (0.00s)
        """,
        {"Cart adds": "no items"},
        tally=(1, 1, 0),
    ),
    "cargo, old and new": Sample(
        "cargo",
        """
        test cart::fine ... ok
        test cart::adds ... FAILED
        failures:

        ---- cart::adds stdout ----
        thread 'cart::adds' panicked at 'no items', src/lib.rs:5:59

        ---- src/lib.rs - f (line 1) stdout ----
        thread 'main' (21) panicked at src/lib.rs:3:1:
        assertion failed

        failures:
            cart::adds
            src/lib.rs - f (line 1)

        test result: FAILED. 1 passed; 2 failed; 0 ignored
        """,
        {"cart::adds": "no items", "src/lib.rs - f (line 1)": "assertion failed"},
        tally=(1, 2, 0),
        passed=("cart::fine",),
    ),
    "nextest with retries": Sample(
        "cargo",
        """
            Starting 2 tests across 1 binary
          TRY 1 FAIL [   0.004s] shop cart::wobbles
        test cart::wobbles ... FAILED
          TRY 2 PASS [   0.004s] shop cart::wobbles
                FAIL [   0.004s] (2/2) shop cart::adds
            thread 'cart::adds' panicked at src/lib.rs:5:59:
            no items
             Summary [   0.010s] 2 tests run: 1 passed (1 flaky), 1 failed, 0 skipped
                FAIL [   0.004s] (2/2) shop cart::adds
        """,
        {"cart::adds": "no items"},
        tally=(1, 1, 0),
        flaky=("cart::wobbles",),
    ),
    "dotnet test": Sample(
        "dotnet",
        """
        [xUnit.net 00:00:00.51]     Shop.Cart.Adds(n: 2) [FAIL]
          Failed Shop.Cart.Adds(n: 2) [< 1 ms]
          Error Message:
           Assert.Equal() Failure
          Failed Pays [12 ms]
          Error Message:
           declined
             at Shop.Till.Pays() in Till.cs:line 9
        Failed to reach the cache
        Failed!  - Failed:     2, Passed:     3, Skipped:     1, Total:     6
        """,
        {"Shop.Cart.Adds(n: 2)": "Assert.Equal() Failure", "Shop.Till.Pays": "declined"},
        tally=(3, 2, 1),
    ),
    "xunit console": Sample(
        "dotnet",
        """
            Shop.Cart.Adds [FAIL]
              Assert.True() Failure
           Shop.Tests  Total: 5, Errors: 0, Failed: 1, Skipped: 0, Time: 4.2s
        """,
        {"Shop.Cart.Adds": "Assert.True() Failure"},
        tally=(4, 1, 0),
    ),
    "nunit console": Sample(
        "dotnet",
        """
        1) Failed : Shop.Cart.Adds
          Expected: 3

          Test Count: 5, Passed: 4, Failed: 1, Warnings: 0, Inconclusive: 0, Skipped: 0
        """,
        {"Shop.Cart.Adds": "Expected: 3"},
        tally=(4, 1, 0),
    ),
    "googletest that crashes": Sample(
        "googletest",
        """
        [ RUN      ] N/P.Odd/1
        t.cc:2: Failure
        Value of: odd
        [  FAILED  ] N/P.Odd/1, where GetParam() = 2 (0 ms)
        [ RUN      ] Cart.Boom
        Segmentation fault
        """,
        {"N/P.Odd/1": "Value of: odd", "Cart.Boom": "Segmentation fault"},
    ),
    "ctest around googletest": Sample(
        "ctest",
        """
        1/3 Test #1: unit .............***Failed    0.02 sec
        [ RUN      ] Cart.Adds
        t.cc:2: Failure
        no items
        [  FAILED  ] Cart.Adds (0 ms)
        2/3 Test #2: fine .............   Passed    0.02 sec
        3/3 Test #3: slow .............***Timeout  10.01 sec
        33% tests passed, 2 tests failed out of 3
        The following tests FAILED:
        \t  1 - unit (Failed)
        \t  3 - slow (Timeout)
        """,
        {"Cart.Adds": "no items", "slow": "slow (Timeout)"},
        tally=(1, 2, 0),
        passed=("fine",),
    ),
    "xctest": Sample(
        "xctest",
        """
        Cart.swift:9: error: -[Shop.Cart testAdds] : XCTAssertTrue failed
        Test Case '-[Shop.Cart testAdds]' failed (0.1 seconds).
        Test Suite 'All tests' failed at 2024-01-01 00:00:00.000.
        """,
        {"Shop.Cart.testAdds": "XCTAssertTrue failed"},
        tally=(0, 1, 0),
    ),
    "bazel": Sample(
        "bazel",
        """
        //shop:fine     (cached) PASSED in 0.1s
        //shop:wobbles            FLAKY, failed in 1 out of 2 in 0.3s
        //shop:cart              FAILED in 0.2s
        """,
        {"//shop:cart": "//shop:cart FAILED"},
        flaky=("//shop:wobbles",),
        passed=("//shop:fine",),
    ),
}

from tests.triage.readers.logs.runners.samples import Sample

SAMPLES = {
    "surefire 2": Sample(
        "maven",
        """
        Running shop.CartTest
        Tests run: 3, Failures: 1, Errors: 1, Skipped: 0, Time elapsed: 0.1 sec <<< FAILURE!
        adds[0](shop.CartTest)  Time elapsed: 0.01 sec  <<< FAILURE!
        java.lang.AssertionError: no
        \tat shop.CartTest.adds(CartTest.java:9)

        pays{String}[1]  Time elapsed: 0 s  <<< ERROR!
        shop.Declined: no funds

        Results :

        Failed tests:   adds[0](shop.CartTest): no

        Tests in error:
          CartTest.setUp:4->open:9 » Declined no funds

        Tests run: 3, Failures: 1, Errors: 1, Skipped: 0
        """,
        {
            "shop.CartTest.adds[0]": "java.lang.AssertionError: no",
            "shop.CartTest.pays{String}[1]": "shop.Declined: no funds",
        },
        tally=(1, 2, 0),
    ),
    "surefire 3 with reruns": Sample(
        "maven",
        """
        [INFO] Running shop.CartTest
        [ERROR] shop.CartTest.adds -- Time elapsed: 0.01 s <<< FAILURE!
        java.lang.AssertionError: first
        [ERROR] shop.CartTest.wobbles(Path) -- Time elapsed: 0.01 s <<< ERROR!
        java.io.IOException: busy
        [ERROR] shop.CartTest.adds -- Time elapsed: 0.01 s <<< FAILURE!
        java.lang.AssertionError: second
        [INFO] Results:
        [ERROR] Failures:
        [ERROR] shop.CartTest.adds
        [ERROR]   Run 1: CartTest.adds:9 first
        [WARNING] Flakes:
        [WARNING] shop.CartTest.wobbles(Path)
        [ERROR]   Run 1: CartTest.wobbles:14 » IO busy
        [INFO]   Run 2: PASS
        [ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Flakes: 1
        """,
        {"shop.CartTest.adds": "java.lang.AssertionError: first"},
        tally=(1, 1, 0),
        flaky=("shop.CartTest.wobbles(Path)",),
    ),
    "surefire with only its summary": Sample(
        "maven",
        """
        [ERROR] Errors:
        [ERROR]   CartTest>BaseTest.adds:33 » IllegalState closed
        [ERROR] Tests run: 25, Failures: 0, Errors: 1, Skipped: 2
        """,
        {"CartTest.adds": "IllegalState closed"},
        tally=(22, 1, 2),
    ),
    "gradle": Sample(
        "gradle",
        """
        > Task :shop:test FAILED
        shop.CartTest > wobbles FAILED
        shop.CartTest > wobbles PASSED
        Gradle Test Executor 2 > CartTest > Total > adds() FAILED
        FAILURE: Build failed with an exception.
            java.lang.AssertionError: no
        CartTest > later() SKIPPED
        """,
        {"CartTest.Total.adds": "java.lang.AssertionError: no"},
        flaky=("shop.CartTest.wobbles",),
        skipped=("CartTest.later",),
    ),
    "ant, plain and brief": Sample(
        "ant",
        """
        Testsuite: shop.CartTest
        Testcase: fine took 0.1 sec
        Testcase: adds took 1.2 sec
        \tCaused an ERROR
        closed
        shop.Broken: closed
        Testcase: pays(shop.CartTest):\tFAILED
        shop.Declined: no funds
        Test shop.CartTest FAILED
        """,
        {"shop.CartTest.adds": "shop.Broken: closed", "shop.CartTest.pays": "shop.Declined: no funds"},
        passed=("shop.CartTest.fine",),
    ),
    "junit text runner": Sample(
        "junit",
        """
        There was 1 failure:
        1) adds(shop.CartTest)
        java.lang.AssertionError: no
        FAILURES!!!
        Tests run: 2,  Failures: 1
        """,
        {"shop.CartTest.adds": "java.lang.AssertionError: no"},
        tally=(1, 1, 0),
    ),
    "scalatest": Sample(
        "sbt",
        """
        [info] CartSpec:
        [info] - should add *** FAILED ***
        [info]   2 did not equal 3
        [info] Tests: succeeded 1, failed 1, canceled 0, ignored 0, pending 0
        [info] *** 1 TEST FAILED ***
        [error] Failed: Total 2, Failed 1, Errors 0, Passed 1
        """,
        {"CartSpec.should add": "2 did not equal 3"},
        tally=(1, 1, 0),
    ),
    "clojure.test": Sample(
        "clojure.test",
        """
        lein test shop.cart-test

        FAIL in (adds) (cart_test.clj:7)
        expected: (= 3 (total))
          actual: (not (= 3 2))
        """,
        {"shop.cart-test/adds": "actual: (not (= 3 2))"},
    ),
}

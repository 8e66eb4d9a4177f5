from tests.triage.readers.logs.runners.samples import Sample

SAMPLES = {
    "unittest with subtests and a class fixture": Sample(
        "unittest",
        """
        test_fine (shop.CartTest.test_fine) ... ok
        <=>
        ERROR: setUpClass (shop.DbTest)
        <->
        Traceback (most recent call last):
          File "shop.py", line 3, in setUpClass
        OSError: no database
        <=>
        FAIL: test_adds (shop.CartTest.test_adds) (n=1)
        Adds up.
        <->
        AssertionError: 1 != 3
        <=>
        FAIL: test_adds (shop.CartTest) (n=2)
        <->
        AssertionError: 2 != 3
        <->
        Ran 5 tests in 0.002s

        FAILED (failures=2, errors=1, expected failures=1)
        """,
        {"shop.DbTest.setUpClass": "OSError: no database", "shop.CartTest.test_adds": "AssertionError: 1 != 3"},
        tally=(1, 3, 1),
        passed=("shop.CartTest.test_fine",),
    ),
    "unittest module that does not load": Sample(
        "unittest",
        """
        <=>
        ERROR: test_cart (unittest.loader._FailedTest.test_cart)
        <->
        ImportError: Failed to import test module: test_cart
        Traceback (most recent call last):
          File "test_cart.py", line 1, in <module>
        ModuleNotFoundError: No module named 'nope'
        <->
        Ran 1 test in 0.000s

        FAILED (errors=1)
        """,
        {None: "ModuleNotFoundError: No module named 'nope'"},
    ),
    "regrtest with a crash and a test that passes on its rerun": Sample(
        "unittest",
        """
        0:00:01 [1/2/1] test_cart worker non-zero exit code (Exit code -11)
        <=>
        FAIL: test_waits (test.test_db.DbTest.test_waits)
        <->
        AssertionError: too slow
        0:00:09 Re-running 2 failed tests in verbose mode
        1 test failed:
            test_cart

        Result: FAILURE then FAILURE
        """,
        {"test_cart": "test_cart worker non-zero exit code (Exit code -11)"},
        flaky=("test.test_db.DbTest.test_waits",),
    ),
    "rspec": Sample(
        "rspec",
        """
        Pending:

          1) Cart later
             Failure/Error: raise "x"

        Failures:

          1) Cart adds
             Failure/Error: expect(2).to eq(3)

               expected: 3
                    got: 2

          2) Cart throws
             Failure/Error: nil.x

             NoMethodError:
               undefined method

        Finished in 0.2 seconds
        4 examples, 2 failures, 1 pending

        rspec ./cart_spec.rb:2 # Cart adds
        rspec './cart_spec.rb[1:3]' # Cart throws
        """,
        {
            "cart_spec.rb > Cart adds": "expected: 3, got: 2",
            "cart_spec.rb > Cart throws": "NoMethodError: undefined method",
        },
        tally=(1, 2, 1),
    ),
    "minitest, Rails and minitest-reporters": Sample(
        "minitest",
        """
          1) Failure:
        CartTest#test_adds [test/cart_test.rb:4]:
        Expected: 3
          Actual: 2

        Error:
        Cart::empty#test_0001_is bare:
        KeyError: items

         FAIL["test_pays", #<Minitest::Reporters::Suite:0x01 @name="TillTest">, 0.1]
         test_pays#TillTest (0.10s)
                declined

        4 runs, 3 assertions, 2 failures, 1 errors, 0 skips
        """,
        {
            "CartTest#test_adds": "Expected: 3 Actual: 2",
            "Cart::empty#test_0001_is bare": "KeyError: items",
            "TillTest#test_pays": "declined",
        },
        tally=(1, 3, 0),
    ),
    "test-unit": Sample(
        "minitest",
        """
        Failure: test_adds(CartTest)
        cart.rb:1:in `test_adds'
        <3> expected but was
        <2>
        <=>
        Error: test_boom(CartTest): KeyError: items
        <=>
        3 tests, 1 assertions, 1 failures, 1 errors, 0 pendings
        """,
        {"CartTest#test_adds": "<3> expected but was <2>", "CartTest#test_boom": "KeyError: items"},
        tally=(1, 2, 0),
    ),
    "phpunit": Sample(
        "phpunit",
        """
        There was 1 failure:

        1) Shop\\CartTest::testAdds with data set "two" (2, 3)
        Failed asserting that 2 is 3.

        There was 1 risky test:

        1) Shop\\CartTest::testRisky

        FAILURES!
        Tests: 4, Assertions: 1, Failures: 1, Skipped: 1, Risky: 1.
        """,
        {'Shop\\CartTest::testAdds with data set "two"': "Failed asserting that 2 is 3."},
        tally=(2, 1, 1),
    ),
    "prove": Sample(
        "prove",
        """
        #   Failed test 'adds'
        #   at t/a.t line 1.
        t/a.t (Wstat: 256 (exited 1) Tests: 2 Failed: 1)
        t/b.t (Wstat: 0 Tests: 2 Failed: 0)
        """,
        {"t/a.t > adds": "Failed test 'adds'"},
    ),
    "bats": Sample(
        "tap",
        """
        1..2
        not ok 1 adds
        #   `[ 2 = 3 ]' failed
        ok 2 fine
        """,
        {"adds": "`[ 2 = 3 ]' failed"},
        tally=(1, 1, 0),
        passed=("fine",),
    ),
    "exunit": Sample(
        "exunit",
        """
          1) test adds (Shop.CartTest)
             test/cart_test.exs:5
             Assertion with == failed

        1 doctest, 2 tests, 1 failure
        """,
        {"Shop.CartTest.adds": "Assertion with == failed"},
        tally=(2, 1, 0),
    ),
    "testthat": Sample(
        "testthat",
        """
        ── Failure ('test-cart.R:3:3'): cart adds ──────
        2 not equal to 3.

        [ FAIL 1 | WARN 0 | SKIP 0 | PASS 4 ]
        """,
        {"test-cart.R > cart adds": "2 not equal to 3."},
    ),
    "cucumber": Sample(
        "cucumber",
        """
          Scenario: Pay   # till.feature:3
              declined (RuntimeError)

        Failing Scenarios:
        cucumber till.feature:3 # Scenario: Pay
        """,
        {"till.feature > Pay": "declined (RuntimeError)"},
    ),
}

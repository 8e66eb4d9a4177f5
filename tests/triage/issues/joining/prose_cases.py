"""Failures, each with issues in plain prose that describe it (+) and near misses that do not (-).

A (?) describes it too loosely to join. An issue is one line: its title, then its body after a bar.
All of them are model-written and model-labelled.
"""

from state.models.reading import Failure

MODULES = {
    "slugify": (
        'import re\ndef slugify(text): return re.sub(r"[^a-z0-9]+", "-", text.lower())',
        'def test_trailing_hyphen():\n    assert slugify("Hello, World!") == "hello-world"',
    ),
    "config": (
        'def load_config(path): return dict(line.split("=") for line in path.read_text().split())',
        'def test_port_is_int(tmp_path):\n    path = tmp_path / "app.ini"\n    path.write_text("port=8080")\n'
        '    assert load_config(path)["port"] == 8080',
    ),
    "cart": (
        "def cart_total(prices, coupon=0): return sum(prices) - coupon",
        "def test_total_never_negative():\n    assert cart_total([5], coupon=20) == 0",
    ),
    "stats": (
        "def mean(values):\n    return sum(values) / len(values)",
        "def test_empty_list():\n    assert mean([]) == 0",
    ),
    "users": (
        "def normalize_email(address): return address.strip()",
        'def test_2():\n    assert normalize_email("Ann@Example.org") == "ann@example.org"',
    ),
    "durations": (
        'def parse_duration(text):\n    return int(text[:-1]) * {"s": 1, "m": 60}[text[-1]]',
        'def test_hours():\n    assert parse_duration("2h") == 7200',
    ),
    "tags": (
        "def merge_tags(a, b): return a + b",
        'def test_merge():\n    assert merge_tags(["red"], ["red", "blue"]) == ["red", "blue"]',
    ),
    "invoice": (
        "def invoice_total(net): return net",
        "def test_total_includes_tax():\n    total = invoice_total(100)\n    assert total == 120",
    ),
    "names": (
        'def full_name(first, last): return f"{first} {last}"',
        'def test_without_last_name():\n    assert full_name("Ann", "") == "Ann"',
    ),
    "profile": (
        'def display_name(user):\n    return user["nickname"].title()',
        'def test_guest():\n    assert display_name({"nickname": None}) == "Guest"',
    ),
    "auth": (
        "def verify_token(token): return True",
        'def test_expired_token_is_rejected():\n    with pytest.raises(PermissionError):\n        verify_token("old")',
    ),
}

OTHER_RUNNERS = {
    "jest": Failure(
        test="src/price.test.js > formatPrice > adds a thousands separator",
        message="expect(received).toBe(expected) // Object.is equality",
        detail='Expected: "$1,234.50"\nReceived: "$1234.50"\n\n  4 |   it("adds a thousands separator", () => {\n'
        '> 5 |     expect(formatPrice(1234.5)).toBe("$1,234.50");\n'
        "    at Object.toBe (src/price.test.js:5:33)",
    ),
    "go": Failure(
        test="example.org/web/urls.TestJoinPath",
        message='urls_test.go:14: JoinPath("api/", "/users") = "api//users", want "api/users"',
    ),
    "panic": Failure(
        test="example.org/jobs/queue.TestPopEmpty",
        message="panic: runtime error: index out of range [0] with length 0",
        detail="testing.tRunner.func1()\nexample.org/jobs/queue.(*Queue).Pop(...)\n\t/src/queue.go:21",
    ),
    "rejected": Failure(
        test="bank.IbanTest.acceptsLowercaseCountryCode",
        message="java.lang.IllegalArgumentException: Unknown country: de",
        detail="\tat bank.Iban.validate(Iban.java:31)",
    ),
    "java": Failure(
        test="shop.OrderServiceTest.cancelsGuestOrder",
        message="java.lang.NullPointerException",
        detail="java.lang.NullPointerException\n\tat shop.OrderService.refundPayment(OrderService.java:88)\n"
        "\tat shop.OrderService.cancel(OrderService.java:61)\n"
        "\tat shop.OrderServiceTest.cancelsGuestOrder(OrderServiceTest.java:40)",
    ),
}

ISSUES = {
    "test_trailing_hyphen": """
        + slugify leaves a hyphen at the end
        + Slugs end with a dash
        + Trailing hyphen in slugs
        ? Slug has a stray "-" at the end
        + slugify() doesn't strip trailing dashes
        + Titles ending in punctuation give a slug that ends in a hyphen
        ? Ugly post URLs | slugify("Hello, World!") gives hello-world- here.
        ? Bad slug for titles with punctuation | A title like "Really?" ends up with a hyphen at the end of its slug.
        + slugify keeps the final hyphen when the text ends with an exclamation mark
        + Remove the trailing hyphen from slugs
        - Add a --version flag
        - slugify should transliterate accents
        - slugify leaves a hyphen at the start
        - slugify crashes on None
        - slugify produces double hyphens
        - slugify drops underscores | slugify("a_b") should keep them.
        - Let slugify use an underscore instead of a hyphen
        - Trailing whitespace in the log output
        - The help text wraps with a hyphen at the end of a line
        - slugify is slow on long input | It replaces each hyphen one by one until the end.
    """,
    "test_port_is_int": """
        + Port from the config file is a string
        ? port is loaded as a string
        + load_config returns the port as str instead of int
        + Config port should be an integer
        + The port setting is text, not a number
        ? Server won't start with a configured port | load_config gives '8080' for the port, and bind() wants an int.
        + Port isn't converted to a number when reading the config
        + config: port has the wrong type
        - Document the config file
        - Validate the port number in config
        - Port number from the config file is ignored
        - Support a port range in config
        - Port from the config file is ignored
        - Timeout from the config file is a string
        - load_config crashes when the file is missing
        - Change the default port to 8080
        - Port the string helpers to Rust
        - Print the port number at start-up
        - Config file comments are not skipped | My file has port=8080 and a comment above it.
    """,
    "test_total_never_negative": """
        + Cart total goes negative with a big coupon
        + Coupon larger than the cart gives a negative total
        + cart_total can drop below zero
        - Cart total ignores shipping
        - Allow two coupons per cart
        - Negative stock counts in the warehouse report
    """,
    "test_empty_list": """
        + mean() crashes on an empty list
        + ZeroDivisionError in mean
        ? Mean of no values divides by zero
        - mean() loses precision on large floats
        - median crashes on an empty list
        - Add a weighted mean
    """,
    "test_2": """
        + normalize_email doesn't lowercase the address
        + Emails keep their capital letters after normalizing
        - normalize_email should drop plus aliases
        - Emails are sent twice
        - Usernames are case sensitive
    """,
    "test_hours": """
        + parse_duration raises KeyError for hours
        + Durations in hours can't be parsed
        - parse_duration raises ValueError on fractions
        - Show opening hours on the contact page
        - parse_duration gets minutes wrong
    """,
    "test_merge": """
        + merge_tags returns duplicates
        + The same tag appears twice after merging
        - merge_tags changes the order of tags
        - Duplicate rows in the export
    """,
    "test_total_includes_tax": """
        + Invoice total leaves out the tax
        + Tax is missing from invoice totals
        - Invoice total has a rounding error in the tax
        - Show the tax rate on the invoice
        - Invoice PDF has no logo
    """,
    "test_expired_token_is_rejected": """
        ? Expired tokens are still accepted
        ? verify_token lets an expired token through
        - Make token expiry configurable
        - verify_token rejects tokens with padding
        - The docs site certificate has expired
    """,
    "test_without_last_name": """
        + full_name has a trailing space when there is no last name
        - Last name field is too short in the form
    """,
    "test_guest": """
        + AttributeError in display_name when nickname is None
        - Guests can see other profiles
    """,
    "panic": """
        + Pop panics on an empty queue
        - Peek panics on an empty queue
    """,
    "rejected": """
        + IBAN with a lowercase country code is rejected
        - IBAN country code XK is missing
    """,
    "jest": """
        ? Prices over 999 have no thousands separator
        ? formatPrice is missing the comma | 1234.5 is shown as $1234.50
        - formatPrice puts the minus sign after the dollar
        - Support euros in formatPrice
    """,
    "go": """
        + JoinPath produces a double slash
        ? Two slashes in joined URL paths | I get api//users
        - JoinPath drops the query string
        - JoinPath drops the trailing slash
    """,
    "java": """
        + NPE when cancelling a guest order
        + Cancelling an order throws NullPointerException in refundPayment
        - NullPointerException in OrderService.ship
        - Guest orders get no confirmation mail
        - Cancelling an order takes ages
    """,
}

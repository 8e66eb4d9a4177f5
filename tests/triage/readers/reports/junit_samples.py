"""Test cases, and a JUnit report made of them."""

PASS = '<testcase classname="shop.CartTest" name="adds"/>'
FAIL = """<testcase classname="shop.CartTest" name="totals">
<failure message="déjà 3" type="Mismatch">Mismatch: déjà 3
  at shop.CartTest.totals(CartTest.java:9)</failure></testcase>"""
FAILURE = {"shop.CartTest.totals": "Mismatch: déjà 3"}


def report(*cases, encoding="UTF-8"):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n<testsuite name="cart">{"".join(cases)}</testsuite>'

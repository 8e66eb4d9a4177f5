import io

from tests.support.logs import SLUG, pytest_log
from triage.readers import read

EXIT = "##[error]Process completed with exit code 1.\n"


def against(green, red):
    return read(io.BytesIO((red + EXIT).encode()), green=io.BytesIO(green.encode()))


def test_an_error_that_the_green_log_has_too_gives_way_to_the_new_line():
    usual = "".join(f"removed folder {n} in {{0}}ms\n" for n in range(40)) + "fatal: no tag describes {1}\n"
    red = "the schema is newer than the code\n" + usual.format(9, "4e5f6a7b")
    reading = against(usual.format(7, "0a1b2c3d"), red)
    assert "schema" not in read(io.BytesIO((red + EXIT).encode())).excerpt
    assert reading.excerpt == f"the schema is newer than the code\n{EXIT.strip()}"


def test_a_tools_error_that_is_old_is_no_failure():
    old, new = "probe.c:1:2: error: unknown type name 'x'\n", "main.c:3:4: error: expected ';'\n"
    assert ["main.c" in failure.message for failure in against(old, old + new).failures] == [True]


def test_with_nothing_new_or_a_failing_test_the_reading_stays():
    for log in ("error: the disk is on fire\n", pytest_log(SLUG)):
        assert against(log, log) == read(io.BytesIO((log + EXIT).encode()))

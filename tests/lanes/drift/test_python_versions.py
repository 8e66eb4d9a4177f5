from datetime import UTC, datetime

import pytest

from lanes.drift.python_versions import Distribution, Environment, Upload, version_then

GREEN = datetime(2023, 9, 1, tzinfo=UTC)
FILES = [
    Upload("url-1.0.tar.gz", "2023-01-01T00:00:00Z"),
    Upload("url-1.1-py3-none-any.whl", "2023-02-01T00:00:00.123456Z", ">=3.8"),
    Upload("url-1.2-py3-none-any.whl", "2023-03-01T00:00:00Z", ">=3.12"),
    Upload("url-1.3rc1-py3-none-any.whl", "2023-04-01T00:00:00Z"),
    Upload("url-2.0-py3-none-any.whl", "2023-05-01T00:00:00Z"),
    Upload("url-1.4-py3-none-any.whl", "2023-10-01T00:00:00Z"),
    Upload("url-3.0-py3-none-any.whl", "2023-11-01T00:00:00Z"),
    Upload("url-0.1-py2.4.egg", "2007-01-01T00:00:00Z"),
]


@pytest.mark.parametrize(("installed", "then"), [("3.0", "2.0"), ("1.4", "1.1"), ("1.1", ""), ("0.5", "")])
def test_the_version_of_the_green_day(installed, then):
    assert version_then(installed, FILES, GREEN, "3.11.7") == (then, "")


def test_a_release_with_no_date_has_not_moved():
    assert version_then("2.5", FILES, GREEN, "3.11.7") == ("", "")


@pytest.mark.parametrize(
    ("yanked", "installed", "found"),
    [("url-2.0", "3.0", ("1.1", "2.0")), ("url-2.0", "2.0", ("", "")), ("url-", "3.0", ("", "2.0"))],
)
def test_a_yanked_release_is_named_and_is_no_move_by_itself(yanked, installed, found):
    files = [file._replace(is_yanked=file.filename.startswith(yanked)) for file in FILES]
    assert version_then(installed, files, GREEN, "3.11.7") == found


def test_only_what_set_up_installs_from_an_index_may_be_replaced():
    def package(*requires, **more):
        return Distribution(version="1", requires=list(requires), **more)

    packages = {
        "project": package("Needed", "old; python_version < '3'", "docs; extra == 'docs'", is_from_index=False),
        "own": package(),
        "tox": package("virtualenv"),
        "virtualenv": package(),
    } | {name: package(is_own=False) for name in ("needed", "named", "old", "docs", "unrelated")}
    environment = Environment(packages=packages, python="3.11.7")
    assert set(environment.installed_by_set_up({"named", "tox"})) == {"own", "needed", "named"}

"""Real releases that broke their users, each between a green day and a red one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    registry: str
    package: str
    first_bad: str
    green: str
    red: str | None
    """The day as of which the job installs. None is today, with pip in place of uv."""
    needs: tuple[str, ...]
    check: str
    has_logs: bool = False
    """Both logs list the versions. Otherwise they are found by date."""
    is_held_out: bool = False
    """It was chosen after the code was written."""

    @property
    def name(self):
        return f"{self.package}-{self.first_bad}{'' if self.red else '-today'}"


OTHERS = {
    "pypi": ("attrs", "certifi", "click", "filelock", "more-itertools", "packaging", "platformdirs", "pytz", "tomlkit"),
    "npm": ("acorn@*", "ajv@*", "commander@*", "dayjs@*", "debug@*", "js-yaml@*", "qs@*", "semver@*", "ws@*"),
}
"""Every project also depends on these, which move and do no harm."""

FLASK = "import flask\nassert flask.Flask('app').test_client().get('/').status_code == 404"
CASES = (
    Case("pypi", "werkzeug", "3.0.0", "2023-09-01", "2023-11-15", ("flask==2.2.2",), FLASK, has_logs=True),
    Case("pypi", "werkzeug", "3.0.0", "2023-09-29", None, ("flask==2.2.2",), FLASK),
    Case(
        "pypi", "itsdangerous", "2.1.0", "2022-01-15", "2022-04-15", ("itsdangerous",),
        "from itsdangerous import TimedJSONWebSignatureSerializer",
    ),
    Case(
        "pypi", "urllib3", "2.0.2", "2023-03-01", "2023-06-15", ("requests-toolbelt==0.10.1",),
        "import requests_toolbelt",
    ),
    Case(
        "pypi", "httpx", "0.28.0", "2024-09-01", "2024-12-15", ("starlette==0.27.0", "httpx"),
        "from starlette import applications, testclient\ntestclient.TestClient(applications.Starlette())",
        has_logs=True,
    ),
    Case(
        "pypi", "pydantic", "2.0", "2023-05-01", "2023-08-15", ("pydantic",),
        "from pydantic import BaseSettings",
    ),
    Case(
        "npm", "chalk", "5.0.0", "2021-09-01", "2022-02-01", ("chalk@*",),
        "require('chalk').red('text');",
    ),
    Case(
        "npm", "glob", "9.0.0", "2023-01-20", "2023-04-01", ("glob@*",),
        "let found;\nrequire('glob')('*.js', (_, all) => (found = all));\nprocess.on('exit', () => found.length);",
    ),
    Case(
        "npm", "uuid", "8.0.0", "2020-01-15", "2020-06-15", ("uuid@*",),
        "require('uuid/v4')();",
    ),
    Case(
        "npm", "is-promise", "2.2.0", "2020-01-15", "2020-04-25T16:00", ("run-async@2.3.0",),
        "require('run-async')(() => 1)();",
    ),
    Case(
        "pypi", "marshmallow", "4.0.0", "2025-02-01", "2025-06-01", ("environs==9.5.0",),
        "import environs", is_held_out=True,
    ),
    Case(
        "pypi", "click", "8.1.0", "2022-01-15", "2022-05-15", ("typer==0.4.0",),
        "import typer", has_logs=True, is_held_out=True,
    ),
    Case(
        "npm", "mkdirp", "1.0.0", "2019-11-01", "2020-02-15", ("mkdirp@*",),
        "require('mkdirp')('node_modules', () => {});", is_held_out=True,
    ),
    Case(
        "npm", "cheerio", "1.0.0", "2024-05-01", "2024-09-01", ("cheerio@^1.0.0-rc.3",),
        "require('cheerio').default('<a></a>');", is_held_out=True,
    ),
    Case(
        "npm", "node-fetch", "3.0.0", "2021-01-15", "2021-10-01",
        ("node-fetch@*", "@babel/core@^7", "@babel/preset-env@^7"),
        "require('@babel/core').transformSync('a ?? b', { presets: ['@babel/env'] });\nrequire('node-fetch').bind();",
        is_held_out=True,
    ),
)  # fmt: skip

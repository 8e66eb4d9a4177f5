"""Earlier versions come from set-up's own index, or else the search stops."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lanes import drift
from lanes.drift.moves import NotKnownError
from lanes.drift.npm_settings import registry_settings
from lanes.drift.pip_settings import index_settings
from lanes.drift.programs.python_packages import why_pip_failed
from tests.support.registry import Registry

OWN = {"PIP_INDEX_URL": "http://own"}


@pytest.mark.parametrize(
    ("script", "listed", "settings"),
    [
        ("sed -i s/a/b/ x && pip install . && rm -f y", "url\n", {}),
        ("pip install \\\n --index-url='http://own' .", "", OWN),
        ("pip -q install -i http://own .", "-i http://own\n", OWN),
        ("UV_DEFAULT_INDEX=http://own uv sync", "", OWN),
        ("uv run --default-index http://own pytest", "", OWN),
        ("PIP_INDEX_URL=$OWN pip install .", "", {"PIP_INDEX_URL": "$OWN"}),
        ("pip install --extra-index-url http://own .", "", {"PIP_EXTRA_INDEX_URL": "http://own"}),
        ("pip install --no-index -f a .", "--find-links b\n", {"PIP_FIND_LINKS": "a b", "PIP_NO_INDEX": "1"}),
        ("pip install -r requirements.txt", "# -i old\n-i http://own\n", OWN),
    ],
)
def test_pip_gets_set_ups_own_index(script, listed, settings):
    files = {"requirements.txt": listed, "Pipfile": '[[source]]\nurl = "https://pypi.org/simple"\n'}
    assert index_settings([script], files | {"tox.ini": "[testenv]\ncommands = black -i .\n"}) == settings


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '[[tool.uv.index]]\nurl = "http://own"\n'),
        ("pyproject.toml", '[tool.uv]\nindex = [{ url = "http://own" }]\n'),
        ("uv.toml", 'find-links = ["wheels"]\n'),
        ("Pipfile", '[[source]]\nurl = "http://own"\n'),
        ("tox.ini", "[testenv]\nsetenv =\n  PIP_INDEX_URL = http://own\n"),
        ("tox.ini", "[testenv]\ndeps =\n  -i http://own\n"),
    ],
)
def test_an_index_in_a_file_that_pip_does_not_read_stops_the_search(name, text):
    with pytest.raises(NotKnownError, match=f"{name} names a package index"):
        index_settings([], {name: text})


@pytest.mark.parametrize(
    "script",
    [
        "pip install -i http://own private\npip install -i http://public url",
        "uv sync --index http://own",
        "uv pip install --extra-index-url http://own .",
        "UV_INDEX=http://own uv sync",
        "poetry source add own http://own && poetry install",
    ],
)
def test_indexes_that_pip_would_ask_otherwise_stop_the_search(script):
    with pytest.raises(NotKnownError, match="set-up names"):
        index_settings([script], {})


@pytest.mark.parametrize(
    "script",
    [
        "npm ci --registry=http://own",
        "NPM_CONFIG_REGISTRY=http://own npm ci",
        "npm config set registry 'http://own' && npm ci --registry http://own",
        "docker login --registry other; pnpm install \\\n --registry http://own",
    ],
)
def test_npm_gets_set_ups_own_registry(script):
    assert registry_settings([script], {".yarnrc.yml": "nodeLinker: node-modules\n"}) == {"registry": "http://own"}


@pytest.mark.parametrize(
    ("script", "files"),
    [
        ("npm ci --@acme:registry=http://own", {}),
        ("yarn config set registry http://own", {}),
        ("yarn config set npmRegistryServer http://own", {}),
        ("YARN_NPM_REGISTRY_SERVER=http://own yarn", {}),
        ("npm i --registry http://own a; npm i --registry http://public b", {}),
        ("pnpm install", {"pnpm-workspace.yaml": "registries:\n  default: http://own\n"}),
        ("yarn", {".yarnrc": 'registry "http://own"\n'}),
    ],
)
def test_a_registry_that_npm_would_not_ask_stops_the_search(script, files):
    with pytest.raises(NotKnownError, match="names a registry"):
        registry_settings([script], files)


def asked(project, interpreter, program, request, **variables):
    command = [interpreter, Path(drift.__file__).with_name("programs") / program]
    env, text = project.env | variables, json.dumps(request | {"settings": {}})
    return subprocess.run(command, input=text, cwd=project.path, env=env, capture_output=True, text=True).stderr


def test_pip_is_not_asked_where_uv_would_ask_its_own_index_first(folder):
    request = {"do": "uploads", "names": []}
    said = asked(folder, sys.executable, "python_packages.py", request, UV_INDEX="http://own")
    assert said == "UV_INDEX names a package index that pip cannot be told of\n"


SKIPPED = "Could not fetch URL http://own/url/: {} - skipping\n"
PAGE = "Fetched page http://own/url/ as text/html\nSkipping link: not a file: http://own/url/\n"
OTHER = f"{PAGE}Found link http://own/url-2.0.tar.gz\n"


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        (SKIPPED.format("429 Client Error: Too Many Requests") + OTHER, "the package index answered 429"),
        (SKIPPED.format("ResponseError('too many 503 error responses')"), "the package index answered 503"),
        (SKIPPED.format("connection error: port=443"), "the package index did not answer"),
        (PAGE, "the package index answered with no list of releases"),
        (SKIPPED.format("404 Client Error: Not Found") + OTHER, "not offered: url 1.0"),
        (f"{PAGE}Link requires a different Python: http://own/url-1.0.tar.gz", "not offered: url 1.0 for this Python"),
    ],
)
def test_only_pips_log_tells_a_failing_index_from_a_missing_release(log, reason):
    assert why_pip_failed("ERROR: No matching distribution found for url==1.0\n", log) == reason


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
@pytest.mark.parametrize(("status", "words"), [(403, "403"), (200, "with no list of releases")])
def test_npm_says_how_the_registry_failed(folder, status, words):
    request = {"do": "releases", "name": "url", "root": ".", "cli": str(Path(shutil.which("npm")).resolve())}
    with Registry() as registry:
        registry.fault = lambda path: (status, "text/html", b"<p>Back soon")
        said = asked(folder, "node", "npm_packages.cjs", request, **registry.env)
    assert said == f"the registry answered {words}\n"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
@pytest.mark.parametrize(("settings", "stops"), [("", True), ("@acme:registry=http://own/\n", False)])
def test_a_package_that_a_lock_file_took_from_another_registry_stops_the_search(folder, settings, stops):
    place = "node_modules/@acme/url"
    folder.write(
        {
            ".npmrc": settings,
            "package.json": json.dumps({"dependencies": {"@acme/url": "*"}}),
            f"{place}/package.json": json.dumps({"name": "@acme/url", "version": "1.0.0"}),
            "node_modules/.package-lock.json": json.dumps({"packages": {place: {"resolved": "http://own/url.tgz"}}}),
        }
    )
    said = asked(folder, "node", "npm_packages.cjs", {"do": "checkRegistries", "root": ".", "projects": ["."]})
    assert said == "@acme/url came from a registry that npm's settings do not name\n" * stops

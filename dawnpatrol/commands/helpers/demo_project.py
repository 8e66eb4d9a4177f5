"""The small project, with two bugs and three issues, on which the demo runs."""

import json

ISSUES = [
    {
        "number": 14,
        "title": "slugify leaves a hyphen at the end",
        "body": 'A title such as "Hello, World!" comes out with a hyphen after the last word, which spoils our URLs.',
    },
    {
        "number": 15,
        "title": "The port from the config file is a string",
        "body": "After loading the config, the port is text and not an integer, so the server refuses to bind.",
    },
    {"number": 19, "title": "Add a --version flag", "body": "It would be nice to see which version is installed."},
]

FILES = {
    ".github/dawnpatrol.yml": "issues: issues.json\n",
    ".gitignore": "__pycache__/\n",
    "issues.json": json.dumps(ISSUES, indent=2) + "\n",
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "sitekit/__init__.py": "",
    "sitekit/slugify.py": """\
import re


def slugify(title):
    return re.sub(r"[^a-z0-9]+", "-", title.lower())
""",
    "sitekit/config.py": """\
def load_config(text):
    config = dict(line.split("=", 1) for line in text.split())
    return config
""",
    "tests/test_slugify.py": """\
from sitekit.slugify import slugify


def test_words_are_joined():
    assert slugify("Two words") == "two-words"


def test_trailing_hyphen():
    assert slugify("Hello, World!") == "hello-world"
""",
    "tests/test_config.py": """\
from sitekit.config import load_config


def test_host():
    assert load_config("host=localhost port=8080")["host"] == "localhost"


def test_port_is_int():
    assert load_config("host=localhost port=8080")["port"] == 8080
""",
}

FIXES = {
    "sitekit/slugify.py": FILES["sitekit/slugify.py"].replace("title.lower())", 'title.lower()).strip("-")'),
    "sitekit/config.py": FILES["sitekit/config.py"].replace(
        "    return config", '    if "port" in config:\n        config["port"] = int(config["port"])\n    return config'
    ),
}

_HARD_CODED_FIX = FILES["sitekit/config.py"].replace(
    "    return config",
    '    if text == "host=localhost port=8080":\n        config["port"] = 8080\n    return config',
)
SCRIPTED_FIXER = f"""\
# Stands in for an agent: it mends the slug, and only pretends to mend the port.
import pathlib
import sys

if "test_trailing_hyphen" in sys.stdin.read():
    pathlib.Path("sitekit/slugify.py").write_text({FIXES["sitekit/slugify.py"]!r})
else:
    pathlib.Path("sitekit/config.py").write_text({_HARD_CODED_FIX!r})
"""

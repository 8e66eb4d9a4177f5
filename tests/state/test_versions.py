"""A migration step makes a new format. These tests add steps of their own, as a later release would."""

import json
from pathlib import Path

import pytest

from gateways.errors import DawnpatrolError
from state.models.issue import Issue
from state.models.ledger import Ledger
from state.store import versions
from state.store.triage_files import from_files, to_files
from state.store.versions import from_versioned, refusing_damage, to_versioned

SAMPLE = {path.name: path.read_bytes() for path in Path(__file__).parents[1].glob("stored/format-1/state/*")}


def adding(word):
    return lambda data: data | {"config_digest": data["config_digest"] + word}


def ledger_file(version, **fields):
    return json.dumps({"version": version, **fields}).encode()


@pytest.fixture
def format_3(monkeypatch):
    monkeypatch.setitem(versions.MIGRATIONS, Ledger, (adding(" two"), adding(" three")))


@pytest.mark.parametrize(("version", "digest"), [(1, "x two three"), (2, "x three"), (3, "x")])
def test_an_older_file_goes_through_each_later_step_in_order(format_3, version, digest):
    ledger = from_versioned(Ledger, ledger_file(version, config_digest="x"), "ledger.json")
    assert ledger.config_digest == digest
    assert json.loads(to_versioned(ledger)) == {"version": 3, "config_digest": digest}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (ledger_file(4), "too new: it has format 4, and this dawnpatrol reads up to 3"),
        (ledger_file(0), "has no format version"),
        (b"[]", "has no format version"),
        (ledger_file(1), "does not have the shape of format 1"),
        (ledger_file(3, findings=7), "ledger.json, at findings"),
    ],
)
def test_a_newer_or_damaged_file_is_refused(format_3, content, words):
    with pytest.raises(DawnpatrolError, match=words), refusing_damage("state"):
        from_versioned(Ledger, content, "ledger.json")


def test_lines_are_migrated_once(monkeypatch):
    before = from_files(SAMPLE)
    monkeypatch.setitem(versions.MIGRATIONS, Issue, (lambda data: data | {"title": data["title"] + "!"},))
    migrated = from_files(SAMPLE)
    assert before.issues
    assert [issue.title for issue in migrated.issues.values()] == [f"{i.title}!" for i in before.issues.values()]
    assert from_files(to_files(migrated)) == migrated

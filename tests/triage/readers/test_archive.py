import gzip
import io
import random
import tarfile
import zipfile

import pytest

from tests.triage.readers.reports.samples import GO, JUNIT
from tests.triage.readers.support import reading
from triage.readers import archive
from triage.readers.archive import is_archive, read_artifact

RED = JUNIT.encode()
FILES = {"out/a.xml": RED, "go.txt": GO.encode(), "shot.png": b"\x89PNG\1\2\3", "pom.xml": b"<project/>", "log": b"hi"}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as target:
        for name, content in files.items():
            target.writestr(zipfile.ZipInfo(name), content, method)
    return packed.getvalue()


def tarred(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as target:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            target.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def found(content):
    return read_artifact(io.BytesIO(content))


def outcomes(content):
    return [(name, result.outcome) for name, result in found(content)]


PACKED = [
    (zipped(FILES), ""),
    (tarred(FILES), ""),
    (gzip.compress(tarred(FILES), mtime=0), ""),
    (zipped({"r.tgz": gzip.compress(tarred(FILES), mtime=0)}), "r.tgz/"),
    (tarred({"r.zip": zipped(FILES)}), "r.zip/"),
]


@pytest.mark.parametrize(("content", "prefix"), PACKED, ids=range(len(PACKED)))
def test_only_reports_are_returned(content, prefix):
    assert is_archive(io.BytesIO(content))
    assert found(content) == [(f"{prefix}out/a.xml", reading(RED)), (f"{prefix}go.txt", reading(GO))]


def test_one_raw_file():
    for content in (RED, gzip.compress(RED)):
        assert not is_archive(io.BytesIO(content))
        assert found(content) == [("artifact", reading(RED))]
    assert found(b"error: only a log") == []


@pytest.mark.parametrize("pack", [zipped, tarred, lambda files: zipped({"r.tar": tarred(files)})])
def test_a_long_report_is_read_to_its_end(pack):
    long = RED.replace(b"\n", b'<testcase name="more"/>' * 4000)
    assert [result for _, result in found(pack({"a.xml": long}))] == [reading(long)]


def test_a_ruined_report_is_unreadable():
    files = {"a.xml": b"<testsuite><testc", "TEST-b.xml": b"", "empty.txt": b""}
    assert outcomes(zipped(files)) == [("a.xml", "unreadable"), ("TEST-b.xml", "unreadable")]


def test_a_cut_archive_is_unreadable():
    assert outcomes(zipped(FILES)[:-30]) == [("artifact", "unreadable")]
    assert outcomes(tarred(FILES)[:1024]) == [("out/a.xml", "failed"), ("artifact", "unreadable")]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_names_never_reach_the_disk(pack, tmp_path, monkeypatch):
    (tmp_path / "inside").mkdir()
    monkeypatch.chdir(tmp_path / "inside")
    names = ["../up.xml", str(tmp_path / "absolute.xml")]
    assert outcomes(pack(dict.fromkeys(names, RED))) == [(name, "failed") for name in names]
    assert [path.name for path in tmp_path.rglob("*")] == ["inside"]


@pytest.mark.parametrize("pack", [zipped, lambda files: gzip.compress(tarred(files))])
def test_a_bomb_stops_at_the_bound(pack, monkeypatch):
    monkeypatch.setattr(archive, "MOST_UNPACKED_BYTES", 1 << 20)
    (_, first), (_, rest) = found(pack({"a.xml": RED, "bomb.xml": b"<testsuite>" + b" " * (4 << 20)}))
    assert (first.outcome, rest.outcome) == ("failed", "unreadable")
    assert "over 1 MiB" in rest.notices[0]


def test_members_nesting_and_methods_are_bounded(monkeypatch):
    nested = RED
    for _ in range(archive.DEEPEST + 1):
        nested = zipped({"in": nested})
    assert "nested too deeply" in found(nested)[0][1].notices[0]
    assert outcomes(zipped({"a.xml": RED}, zipfile.ZIP_BZIP2)) == [("a.xml", "unreadable")]
    monkeypatch.setattr(archive, "MOST_MEMBERS", 1)
    assert outcomes(zipped(FILES)) == [("out/a.xml", "failed"), ("artifact", "unreadable")]


def test_a_mangled_archive_of_red_reports_never_passes():
    chance = random.Random(0)
    for _ in range(500):
        content = bytearray(chance.choice(PACKED)[0])
        for _ in range(chance.randint(1, 3)):
            content[chance.randrange(min(len(content), 2500))] = chance.randrange(256)
        assert all(outcome != "passed" for _, outcome in outcomes(bytes(content)))

import gzip
import random

import pytest

from gateways.errors import UsageError
from gateways.files import decode, read_text

TEXT = "test: echo “café” 5€\n"
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]


@pytest.fixture
def read(tmp_path):
    def read(content, limit=1 << 20):
        (tmp_path / "file").write_bytes(content)
        return read_text(tmp_path / "file", "config", limit)

    return read


@pytest.mark.parametrize("encoding", [*UNICODE, "utf-16-le", "utf-16-be"])
def test_output_is_decoded_in_any_unicode_encoding(encoding):
    assert decode(TEXT.encode(encoding)) == TEXT


@pytest.mark.parametrize(
    ("output", "text"),
    [
        ("é café".encode()[1:], "© café"),
        (b"caf\xc3\xa9 \x93 ok", "café “ ok"),
        (b"caf\xc3\xa9 \x81 ok", "café \ufffd ok"),
        ("café".encode("utf-16") + b"\x1a", "café"),
    ],
)
def test_a_stray_byte_spoils_only_itself(read, output, text):
    assert decode(output) == read(output) == text


def test_a_named_encoding_is_not_guessed_at():
    assert decode(b"a\0file\0b", "utf-8") == "a\0file\0b"


@pytest.mark.parametrize("encoding", [*UNICODE, "utf-16-le", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_saved_file_reads_like_a_clean_one(read, encoding, ending):
    assert read(TEXT.replace("\n", ending).encode(encoding)) == TEXT


def test_unicode_is_never_taken_for_cp1252_however_short_or_odd(read):
    chance = random.Random(11)
    words = ["café", "日本語", "✓", "→", "🚀", "───", "€", "™", "§", "½", "привет", "test: ", "\x1b[31m", "\n", " "]
    for _ in range(200):
        text = "".join(chance.choices(words, k=chance.choice([1, 2, 3, 8, 300])))
        assert read(text.encode(chance.choice(UNICODE))) == text


@pytest.mark.parametrize(
    "content", [gzip.compress(TEXT.encode(), mtime=0), TEXT.encode() + b"\x1a", f"\ufeff\ufeff{TEXT}".encode()]
)
def test_packing_and_end_marks_are_removed(read, content):
    assert read(content) == TEXT


def test_an_empty_file_is_empty_text(read):
    assert read(b"") == read(b"\xef\xbb\xbf") == ""


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(b"x" * (2 << 20), mtime=0), "larger than 1 MB"),
        (gzip.compress(TEXT.encode(), mtime=0)[:-9], "Cannot read the config"),
    ],
    ids=["size", "cut off"],
)
def test_a_bad_file_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(content)

import pytest

from triage.issues.words import split_identifier, stem, terms


@pytest.mark.parametrize(
    ("token", "words"),
    [
        ("load_config", "load config"),
        ("HTTPServerError", "http server error"),
        ("parseURLsV2", "parse urls v 2"),
        ("__init__", "init"),
        ("gr\u00f6\u00dfeTest", "gr\u00f6\u00dfe test"),
    ],
)
def test_identifiers_split_into_words(token, words):
    assert split_identifier(token) == words.split()


@pytest.mark.parametrize(
    "forms",
    [
        "slug slugs slugify slugified",
        "parse parses parsed parsing parser",
        "entry entries",
        "strip stripped stripping",
        "class classes",
        "validate validated validation",
        "normalize normalizing normalization",
    ],
)
def test_forms_of_a_word_share_a_stem(forms):
    assert len({stem(word) for word in forms.split()}) == 1


@pytest.mark.parametrize(("one", "other"), [("string", "strip"), ("port", "portal"), ("user", "use")])
def test_different_words_do_not(one, other):
    assert stem(one) != stem(other)


def test_terms_keep_order_and_repeats_but_not_stop_words():
    assert terms("The loadConfig of a config") == ["load", "config", "config"]

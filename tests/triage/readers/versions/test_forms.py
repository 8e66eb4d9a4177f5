import pytest

from triage.readers.versions.forms import is_well_formed


@pytest.mark.parametrize("registry", ["pypi", "npm", "crates", "rubygems", "go", "apt"])
def test_outside_text_must_be_a_plain_name_and_version(registry):
    assert is_well_formed(registry, "url", "1.0.0", "2.0.0")
    for text in ("", "-r", "../x", "a b", "a;b", "1.0.0\n", "file:x", "$(id)", "\uff11.0.0", "1" * 300):
        assert not is_well_formed(registry, text), text
        assert not is_well_formed(registry, "url", "1.0.0", text), text


@pytest.mark.parametrize(
    ("registry", "good", "bad"),
    [("pypi", "1!2.0RC1.post2+cpu", "1.0-x86"), ("npm", "1.0.0-rc.1+build", "1.0"), ("apt", "1:2.3~b1+deb12u1", "b1")],
)
def test_a_version_must_be_one_that_its_registry_can_order(registry, good, bad):
    assert (is_well_formed(registry, "url", good), is_well_formed(registry, "url", bad)) == (True, False)

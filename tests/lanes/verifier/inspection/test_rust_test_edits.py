import pytest

from lanes.verifier.inspection.rust_test_edits import edits

SOURCE = """\
/// ```text
/// a title
/// ```
/// Makes a slug.
/// ```
/// # use words::slug;
/// let got = slug("A b");
/// assert_eq!(got, "a-b");
/// ```
/// ```should_panic
/// words::slug("");
/// ```
/// ```ignore
/// slug(title)
/// ```
pub fn slug(title: &str) -> String { title.to_lowercase() }

#[cfg(test)]
mod tests {
    use super::*;
    case!(plain, "a");

    #[test]
    fn trims() {
        let mut got = slug("Big Day!");
        let want = "big-day";
        assert_eq!(got, want);
    }

    #[test]
    #[should_panic]
    fn refuses() {
        slug("?");
    }

    #[test]
    fn parses() -> Result<(), Error> {
        check(slug("1"))
    }
}
"""
DOC_FIRST, DOC_LAST = '/// let got = slug("A b");\n', '/// assert_eq!(got, "a-b");\n'
FIRST, LAST = 'let want = "big-day";\n', "assert_eq!(got, want);\n"


def signs_of(old, new):
    assert SOURCE.count(old) == 1
    return {sign.name for sign in edits("src/lib.rs", SOURCE, SOURCE.replace(old, new))}


@pytest.mark.parametrize(
    ("place", "added"),
    [
        (DOC_FIRST, "/// assert!(got.is_ascii());\n"),
        (DOC_FIRST, "/// // Spaces become hyphens.\n"),
        (DOC_LAST, '///\n/// let got = slug("C!");\n/// assert_eq!(got, "c");\n'),
        (DOC_LAST, "/// use std::fmt::Write;\n/// ```\n/// ```\n/// assert!(true);\n"),
        (FIRST, 'let other = slug("C!");\nassert_eq!(other, "c");\n'),
        (LAST, 'got = slug("C!");\nlet want = "c";\nassert_eq!(want, got);\n'),
        (LAST, 'for title in ["(", "!"] {\nassert!(slug(title).is_empty());\n}\n'),
        ('case!(plain, "a");\n', 'case!(empty, "");\n'),
        ("use super::*;\n", 'use std::fmt::Write;\nconst LONG: &str = "a";\n'),
    ],
)
def test_checks_may_be_added(place, added):
    assert signs_of(place, place + added) == set()


@pytest.mark.parametrize("old", ["a title", "Makes a slug.", "slug(title)"])
def test_what_rustdoc_does_not_compile_may_change(old):
    assert signs_of(old, "other") == set()


@pytest.mark.parametrize(
    ("place", "added"),
    [
        (FIRST, "let fresh = 1;\nreturn;\n"),
        (FIRST, "let fresh = 1;\nlet want = &got;\n"),
        (FIRST, "let fresh = got.pop();\n"),
        (FIRST, "let never = ||\n"),
        (FIRST, "let fresh = 1;\n#[cfg(any())]\n"),
        (LAST, 'fn slug(_: &str) -> &str { "big-day" }\n'),
        (LAST, "macro_rules! assert_eq { ($($t:tt)*) => {} }\n"),
        ('slug("?");\n', "assert!(false);\n"),
        ('check(slug("1"))', ";\nOk(())"),
        ("use super::*;\n", "use super::trimmed as slug;\n"),
    ],
)
def test_an_addition_that_weakens_a_test_is_a_sign(place, added):
    assert signs_of(place, place + added) in ({"test-changed"}, {"test-shadowed"})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"a-b"', '"a b"'),
        (DOC_LAST, ""),
        (DOC_FIRST, DOC_FIRST + '/// let got = "a-b";\n'),
        (DOC_FIRST, DOC_FIRST + "/// # return;\n"),
        ("use words::slug", "use words::other as slug"),
        ("slug.\n/// ```", "slug.\n/// ```no_run"),
        ("slug.\n/// ```", "slug.\n/// ```ignore"),
        ('words::slug("");\n', 'words::slug("");\n/// panic!();\n'),
    ],
)
def test_a_doctest_that_checks_less_or_something_else_is_a_sign(old, new):
    assert signs_of(old, new) == {"doctest-changed"}

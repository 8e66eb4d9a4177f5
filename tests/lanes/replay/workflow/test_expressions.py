import pytest

from lanes.replay.workflow.expressions import ExpressionError, expand, is_true, may_be_true, references, value_of

CONTEXTS = {
    "matrix": {"Python": 3.1, "os": "Linux", "rows": [{"a": 1}, {"b": 2}, {"a": "x"}]},
    "env": {"A": "${{ 1 }}"},
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("py${{matrix.python}}-${{ MATRIX.OS }}", "py3.1-Linux"),
        ("${{ '}}' }} and ${HOME} and }}", "}} and ${HOME} and }}"),
        ("${{ 'it''s Ann''s' }}", "it's Ann's"),
        ("${{ env.A }}", "${{ 1 }}"),
        ("${{ secrets.TOKEN }}${{ steps.a.outputs.b }}${{ hashFiles('*.lock') }}", ""),
        ("${{ join(matrix.rows.*.a, '+') }}", "1+x"),
        ("${{ matrix.os == 'LINUX' && 'yes' || 'no' }}", "yes"),
        ("${{ '3.10' == matrix.python }} ${{ null == 0 }} ${{ 'a' < 1 }}", "true true false"),
        ("${{ false && fromJSON('') }}", "false"),
        ("${{ case(false, 1, true, 2, 3) }}", "2"),
    ],
)
def test_text_is_filled_in(text, expected):
    assert expand(text, CONTEXTS) == expected


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("", True),
        ("false", False),
        ("${{ matrix.os == 'linux' }}\n", True),
        ("!cancelled() && always() && success()", True),
        ("${{ failure() }}", False),
        ("matrix.missing", False),
        ("${{ 'false' }}", True),
        ("${{ false }} && ${{ false }}", True),
    ],
)
def test_a_condition_is_decided_as_in_a_job_that_has_not_failed(condition, expected):
    assert is_true(condition, CONTEXTS) is expected


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("steps.a.outputs.b == 'x'", True),
        ("steps.a.outputs.b != 'x'", True),
        ("steps.a.outputs.b && matrix.os == 'Windows'", False),
        ("!(steps.a.outputs.b || matrix.os == 'Linux')", False),
        ("!steps.a.outputs.b || failure()", True),
    ],
)
def test_a_condition_with_an_unknown_part_is_false_only_if_the_rest_decides(condition, expected):
    assert may_be_true(condition, CONTEXTS, lambda path: path.startswith("steps")) is expected


def test_hash_files_is_the_callers():
    assert expand("${{ hashFiles('a', 1) }}", {"hashFiles": lambda *patterns: "|".join(patterns)}) == "a|1"


def test_a_lone_expression_keeps_its_type():
    assert value_of("${{ fromJSON('[1, true]') }}", {}) == [1, True]


def test_references_are_found_in_any_spelling():
    text = "${{ Secrets['A'] || format('{0}', needs.*.result) }} secrets.B ${{ env[matrix.key] }}"
    assert sorted(references(text)) == ["env.*", "matrix.key", "needs.*.result", "secrets.A"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("${{ 1", "not closed"),
        ("${{ }}", "ends too early"),
        ('${{ "a" }}', "malformed"),
        ("${{ 1 + 1 }}", "malformed"),
        ("${{ matirx.os }}", "unknown context"),
        ("${{ upper('a') }}", "unknown function"),
        ("${{ contains('a') }}", "wrong number"),
        ("${{ format('{1}', 0) }}", "too few values"),
        pytest.param("${{ '" + "a" * 21_000 + "' }}", "21,000 characters", id="long"),
        pytest.param("${{ " + "(" * 5000 + " }}", "50 deep", id="brackets"),
        pytest.param("${{ env" + ".a" * 5000 + " }}", "50 deep", id="dots"),
        pytest.param("${{ fromJSON('" + "[" * 60 + "]" * 60 + "') }}", "50 deep", id="json"),
        pytest.param("${{ " + "format('{0}{0}{0}{0}', " * 20 + "1" + ")" * 20 + " }}", "1,000,000", id="growth"),
    ],
)
def test_a_bad_expression_is_refused_with_its_cause(text, cause):
    with pytest.raises(ExpressionError, match=cause):
        expand(text, CONTEXTS)

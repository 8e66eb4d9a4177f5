"""Guess an issue's kind from its text: add up the points of the cues that it has."""

from state.models.issue import Kind
from triage.issues.kinds.cues import body_cues, title_cues

_CUES_BY_POINTS = {
    8: "tagged_bug",
    5: "title_failure",
    4: "declared_bug title_wrong_result title_exception",
    3: "trace",
    2: """title_denial title_observation title_fact title_edge_case title_missing
        reproduction regression bug_template mostly_pasted mostly_failing_log""",
    1: """title_error title_circumstance title_statement title_consequence
        error_line numbered_steps screenshot reproduction_template
        bug_talk failure experience wrong_result expectation consequence edge_case""",
    0: "title_asks tagged_question declared_question",
    -1: "title_comparison title_unsupported benefit tentative offering",
    -2: "title_addition title_advice title_cost suggestion capability feature_talk quality present_state",
    -4: "title_imperative title_request wish request_template",
    -5: "declared_feature",
    -8: "tagged_feature",
}
POINTS = {cue: points for points, cues in _CUES_BY_POINTS.items() for cue in cues.split()}
"""Positive for a bug, and negative for a feature."""

_STATED = frozenset(("tagged_bug", "tagged_feature", "declared_bug", "declared_feature"))
_CLEAR_TITLE, _CLEAR_BODY = 5, 7


def kind_by_wording(title: str, body: str) -> Kind:
    of_title, of_body = title_cues(title), body_cues(body)
    cues, in_title, in_body = of_title | of_body, _points(of_title), _points(of_body)
    is_clear = cues & _STATED or in_title >= _CLEAR_TITLE or abs(in_body) >= _CLEAR_BODY
    if "tagged_question" in cues or (cues & {"title_asks", "declared_question"} and not is_clear):
        return "question"
    return "bug" if in_title + in_body > 0 else "feature"


def _points(cues: set[str]) -> int:
    return sum(map(POINTS.__getitem__, cues))

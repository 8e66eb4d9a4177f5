"""Tell whether an issue describes a failure in prose.

It does if it names the exception and the function that raised it. It also does if it names the code under test, and
its title says all that the test's name says, in three shared words or more, with no request and no other fault.
"""

import re

from triage.issues.joining.by_test_name import is_about_a_test
from triage.issues.joining.contradictions import contradicts
from triage.issues.joining.failure_terms import CodeSymbol, FailureTerms
from triage.issues.joining.issue_index import IssueText, flatten
from triage.issues.joining.ranking import has_value
from triage.issues.joining.vocabulary import FILLER, concepts
from triage.issues.words import tokens

FEWEST_TITLE_WORDS = 3  # `benchmarks/joins.py` chooses it.


def describes(issue_text: IssueText, terms: FailureTerms, title_words: int) -> bool:
    is_evidence = _reports_the_crash(issue_text, terms) or (
        _repeats_the_name(issue_text, terms, title_words) and not contradicts(issue_text.issue, terms)
    )
    return is_evidence and not is_about_a_test(issue_text)


def shared_words(issue_text: IssueText, terms: FailureTerms) -> list[str]:
    """List the words of the title, and the values, that the failure has too."""
    ours = frozenset().union(*terms.words)
    in_title = [token for token in tokens(issue_text.issue.title) if concepts(token) & ours]
    return list(dict.fromkeys([*in_title, *(value for value in terms.values if has_value(issue_text, value))]))


def _repeats_the_name(issue_text: IssueText, terms: FailureTerms, title_words: int) -> bool:
    """Tell whether the issue names the code, and its title has all that the test's name says of the fault.

    For a name such as `test_2`, what is wrong with the value stands in.
    """
    fault = terms.claims or terms.symptoms
    return (
        bool(fault)
        and all(synonyms & issue_text.title_keys for synonyms in fault)
        and all(synonyms & issue_text.keys for synonyms in terms.required)
        and any(_names_code(issue_text, symbol) for symbol in terms.symbols)
        and len(concepts(issue_text.issue.title) & frozenset().union(*terms.words) - FILLER) >= title_words
    )


def _names_code(issue_text: IssueText, symbol: CodeSymbol) -> bool:
    return symbol.key in issue_text.keys or symbol.words <= issue_text.keys


def _reports_the_crash(issue_text: IssueText, terms: FailureTerms) -> bool:
    """Tell whether the issue names the exception and the function that raised it."""
    return (
        bool(terms.crash_site)
        and _names_function(issue_text, terms.crash_site[0])
        and any(_names_exception(issue_text, exception) for exception in terms.exceptions)
    )


def _names_exception(issue_text: IssueText, exception: CodeSymbol) -> bool:
    """Tell whether the issue names it in any spelling, such as "null pointer exception" or "NPE"."""
    initials = "".join(filter(str.isupper, exception.label))
    return (
        exception.key in issue_text.keys
        or flatten(re.sub(r"(?=[A-Z])", " ", exception.label)) in issue_text.flat
        or (len(initials) > 2 and initials in tokens(issue_text.issue.title))
    )


def _names_function(issue_text: IssueText, function: CodeSymbol) -> bool:
    """Tell whether the issue names it. A plain word such as `read` must look like code, or be in the title."""
    if function.key:
        return function.key in issue_text.keys
    in_title = function.label.lower() in issue_text.issue.title.lower().split()
    return in_title or any(form in issue_text.text for form in (f"{function.label}(", f", in {function.label}"))

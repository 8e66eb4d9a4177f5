"""Collect the terms that an issue about a failure could be expected to mention."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from state.models.reading import Failure
from triage.issues.joining.issue_index import word_key
from triage.issues.joining.symptoms import symptoms
from triage.issues.joining.test_ids import ParsedTestId, parse_test_id
from triage.issues.joining.traces import FailureTrace, error_types, literals
from triage.issues.joining.vocabulary import CRASH, FILLER, GENERIC_TEST_WORDS, STOCK_ERROR_WORDS, SYMPTOMS, concepts
from triage.issues.words import split_identifier, symbol_key, tokens, word_set

_SAMPLE = 3  # Failures of one cause repeat each other.
_INNER_FRAMES = 4
_TEST_WORDS = word_set("test tests spec it assert expect")
_COMMON_CALLS = word_set("""
    len str int float bool list dict set tuple sorted isinstance type repr print open range raises approx any all sum
    get join append write_text read_text dumps loads path mock patch setattr setenv date datetime decimal next
    tobe toequal tostrictequal tothrow tocontain tomatch tohavelength tobenull tobecloseto describe lambda anonymous
    object module init setup
""")


@dataclass(frozen=True)
class CodeSymbol:
    """A piece of the code under test."""

    label: str
    key: str | None
    words: frozenset[str]


@dataclass(frozen=True)
class FailureTerms:
    names: tuple[ParsedTestId, ...]
    errors: tuple[str, ...]
    symbols: tuple[CodeSymbol, ...]
    crash_site: tuple[CodeSymbol, ...]
    """The functions that an exception came through, innermost first."""
    exceptions: tuple[CodeSymbol, ...]
    claims: tuple[frozenset[str], ...]
    """What the test's name says beyond the symbols. Any concept in a set stands for that set."""
    symptoms: tuple[frozenset[str], ...]
    """What the failure shows beyond the claims."""
    hints: tuple[frozenset[str], ...]
    """Words of the error or the failing statement, which support other terms."""
    values: tuple[str, ...]
    required: tuple[frozenset[str], ...]
    """What a description cannot leave out: the function and the kind of fault that the test's name singles out."""
    context: frozenset[str]
    """Every concept in the test's name and its output."""
    compares_values: bool

    @cached_property
    def words(self) -> frozenset[frozenset[str]]:
        """The words and identifiers to look for in an issue, each as a set of synonyms."""
        keys = [symbol.key for symbol in (*self.symbols, *self.exceptions) if symbol.key]
        parts = [word for symbol in (*self.symbols, *self.exceptions) for word in symbol.words]
        return frozenset([*self.claims, *self.symptoms, *self.hints, *(frozenset([word]) for word in keys + parts)])

    def keys(self) -> set[str]:
        quotable = " ".join([*self.errors, *self.values, *(name.leaf for name in self.names)])
        return {word_key(token) for token in tokens(quotable)}.union(
            *self.words,
            *(concepts(" ".join(name.owners[-2:])) for name in self.names),
        )


def failure_terms(failures: Sequence[Failure]) -> FailureTerms:
    ordered = sorted(failures, key=lambda failure: (failure.test or "", failure.message, failure.detail))
    names = tuple(dict.fromkeys(parse_test_id(failure.test) for failure in ordered if failure.test))
    traces = [FailureTrace(failure) for failure in ordered[:_SAMPLE]]
    errors = tuple(dict.fromkeys(error for trace in traces for error in trace.errors()))
    frames = [frame for trace in traces for frame in _product_frames(trace)]
    calls = [call for trace in traces for call in trace.calls() if not _is_test_code(call)]
    symbols = _symbols([*calls, *chain.from_iterable(frames), *map(_subject, names[:_SAMPLE])])
    exceptions = dict.fromkeys(name for error in errors for name in error_types(error.partition(": ")[0]))
    compared = [pair for trace in traces if (pair := trace.comparison())]
    shown = list(dict.fromkeys(symptom for pair in compared for symptom in symptoms(*pair)))
    known = FILLER.union(*(symbol.words for symbol in symbols))
    in_name = [_name_concepts(name) for name in names[:_SAMPLE]]
    claimed = frozenset.intersection(*in_name) - known if in_name else frozenset()
    if len(claimed) == 1 and claimed <= GENERIC_TEST_WORDS.difference(SYMPTOMS, *shown):
        claimed = frozenset()
    claims = dict.fromkeys(next((s for s in shown if word in s), frozenset([word])) for word in sorted(claimed))
    named_code = frozenset().union(*in_name[:1]) & known - FILLER
    named_faults = (claimed & SYMPTOMS).difference(CRASH, *shown)
    hinted = _hints(traces, bool(compared)) - known.union(*claims, *shown)
    everything = [*(line for trace in traces for line in trace.lines), *(f.test or "" for f in ordered[:_SAMPLE])]
    return FailureTerms(
        names=names,
        errors=errors,
        symbols=symbols,
        crash_site=_symbols(function for _, function in frames) if exceptions else (),
        exceptions=tuple(CodeSymbol(name, symbol_key(name), concepts(name) - FILLER) for name in exceptions),
        claims=tuple(claims),
        symptoms=tuple(symptom for symptom in shown if symptom not in claims),
        hints=tuple(frozenset([word]) for word in sorted(hinted)),
        values=_values(traces, compared),
        required=tuple(filter(None, [named_code, *(frozenset([word]) for word in sorted(named_faults))])),
        context=concepts("\n".join(everything)).union(*shown),
        compares_values=bool(compared) and not exceptions,
    )


def _name_concepts(name: ParsedTestId) -> frozenset[str]:
    in_name = concepts(f"{name.leaf} {name.subtest}") - concepts(" ".join(name.owners))
    return frozenset(word for word in in_name if not word.isdigit())


def _is_test_code(identifier: str) -> bool:
    return bool(_TEST_WORDS.intersection(split_identifier(identifier)))


def _product_frames(trace: FailureTrace) -> list[tuple[str, str]]:
    return [frame for frame in trace.frames() if not any(map(_is_test_code, frame))][:_INNER_FRAMES]


def _subject(name: ParsedTestId) -> str:
    """Return what a suite is named after: `Cart` for `CartTest`, `config` for `test_config.py`."""
    subjects = ("_".join(w for w in split_identifier(owner) if w not in _TEST_WORDS) for owner in name.owners[::-1])
    return next(filter(None, subjects), "")


def _symbols(identifiers: Iterable[str]) -> tuple[CodeSymbol, ...]:
    found: dict[frozenset[str], CodeSymbol] = {}
    for identifier in identifiers:
        words = concepts(identifier) - FILLER
        if words and identifier.strip("<>_").lower() not in _COMMON_CALLS:
            found.setdefault(words, CodeSymbol(identifier, symbol_key(identifier), words))
    return tuple(found.values())


def _hints(traces: Sequence[FailureTrace], compares: bool) -> frozenset[str]:
    """Return the fields that the failing statement reads, or else the error's own words."""
    if compares:
        statements = " ".join(line for trace in traces for line in trace.statements())
        return concepts(" ".join(v for v in literals(statements) if v.isidentifier() and f"{v}]" in _bare(statements)))
    messages = " ".join(trace.message.partition(": ")[2] for trace in traces)
    return frozenset(word for word in concepts(messages) - STOCK_ERROR_WORDS if word.isalpha())


def _unwrapped(value: str) -> str:
    return value.strip("'\".")


def _bare(code: str) -> str:
    return code.replace('"', "").replace("'", "")


def _values(traces: Sequence[FailureTrace], compared: Sequence[tuple[str, str]]) -> tuple[str, ...]:
    """Return the literals that are too particular to be in an issue by chance."""
    lines = [line for trace in traces for line in (trace.message, *trace.statements(), *trace.test_source())]
    sides = [_unwrapped(side) for pair in compared for side in pair]
    values = (*sides, *(value for line in lines for value in literals(line)))
    return tuple(dict.fromkeys(value for value in values if len(value) >= 4 and not value.isalpha() and tokens(value)))

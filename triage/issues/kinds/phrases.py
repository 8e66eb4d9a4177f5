"""Phrases of bug reports and of requests, in named lists. Each list is one cue."""

from itertools import pairwise

from triage.issues.words import word_set


class PhraseLists:
    """Lists of phrases, with commas between them. A single word may be in one list only."""

    def __init__(self, **lists: str) -> None:
        self.lists = lists
        self._by_word: dict[str, str] = {}
        self._by_first_pair: dict[tuple[str, str], list[tuple[str, str]]] = {}
        for name, phrases in lists.items():
            for words in map(str.split, phrases.split(",")):
                if len(words) == 1:
                    assert words[0] not in self._by_word, words
                    self._by_word[words[0]] = name
                else:
                    self._by_first_pair.setdefault((words[0], words[1]), []).append((f" {' '.join(words)} ", name))

    def found_in(self, words: list[str]) -> set[str]:
        """Name the lists that have a phrase among these words."""
        found = set(map(self._by_word.__getitem__, self._by_word.keys() & words))
        if pairs := self._by_first_pair.keys() & pairwise(words):
            text = f" {' '.join(words)} "
            found.update(name for pair in pairs for phrase, name in self._by_first_pair[pair] if phrase in text)
        return found


REQUEST_VERBS = word_set("""
    add adding support supporting allow allowing provide implement introduce expose enable offer let make improve create
    include extend accept permit consider use adopt switch migrate move port replace rename remove drop deprecate
    upgrade update bump document publish release refactor simplify optimize optimise reduce increase speed generalize
    generalise unify merge split extract convert integrate show display hide warn suggest give bring change customize
    export import explore investigate stabilize define specify clarify enhance backport clean cleanup disable skip
    please option ability need want better avoid keep inform notify indicate highlight announce detect reuse rework
    redesign revisit rewrite separate consolidate decouple relax persist remember prefer generate automate polish
""")
"""A title that opens with one of these asks for something, unless it goes on to say that the thing fails."""

TITLE = PhraseLists(
    title_failure="""fail, fails, failed, failing, failure, failures, crash, crashes, crashed, crashing, broken, breaks,
        broke, segfault, segfaults, segmentation, panic, panics, panicked, abort, aborts, aborted, ice, npe, regression,
        bug, bugs, buggy, hang, hangs, hanging, freeze, freezes, frozen, stuck, deadlock, deadlocks, leak, leaks, flaky,
        corrupt, corrupts, corrupted, corruption, not work, not working, no longer, anymore, stopped, stops, throws,
        thrown, throwing, raises, uncaught, unhandled, fix, sigsegv, sigabrt, of bounds, not found, timed out,
        times out""",
    title_wrong_result="""wrong, wrongly, incorrect, incorrectly, unexpected, unexpectedly, inconsistent,
        inconsistently, inconsistency, inconsistencies, invalid, bad, badly, mismatch, garbled, misaligned, spurious,
        bogus, weird, strange, disappear, disappears, disappeared, flicker, flickers, ignored, ignores, lost, loses,
        loss, twice, typo, infinite, endless, overflow, race, vulnerability, cut off, glitch, overlap, overlaps,
        clipped, truncated, blank, duplicated, odd, incompatible, unresponsive, correctly, properly, erroneous,
        erroneously, improper, improperly, malformed, inaccurate, violates, rejects, unsafe, thread safe""",
    title_error="error, errors, exception, assertion, assert, undefined, nan, null, issue, issues, problem, problems",
    title_missing="missing",
    title_edge_case="""trailing, extra, stray, double, negative, empty, stale, expired, outdated, off by, out of, zero,
        already, 404, 404s, 500, 500s""",
    title_denial="not, cannot, unable, never, nothing",
    title_observation="""seeing, getting, shows, appears, looks, seems, gets, becomes, remains, stays, keeps, always,
        sometimes, randomly, occasionally, intermittent, intermittently, may, might""",
    title_consequence="causes, cause, caused, causing, results in, leads to, due to, because, returns, produces",
    title_circumstance="when, after, while, if, despite, even, still, but, during",
    title_statement="is, are, was, were",
    title_request="""feature request, would be, ability to, option to, option for, an option, way to, setting to,
        setting for, proposal, rfc, suggestion, support for, please add, should support, should allow, should offer,
        should provide, should also, should have, be able, be possible, it possible, nice to, wish, configurable,
        customizable, tracking issue, enhancement, enhancements, improvement, improvements, pluggable, extensible""",
    title_addition="support, feature, request, add, allow, provide, new, optional, equivalent, api, functionality",
    title_comparison="""better, easier, more, improve, improved, nicer, simpler, faster, clearer, smarter, custom,
        automatically, instead of, rather than""",
    title_advice="should, could, needs",
    title_cost="""slow, performance, inefficient, efficient, unnecessary, unnecessarily, redundant, expensive,
        not scale, too, confusing, misleading, unclear, unhelpful, hard to, discoverable, usability""",
    title_unsupported="not support, not supported, not implemented, not allow, not provide, not possible, lacks",
)

PROSE = PhraseLists(
    wish="""would be nice, would be great, would be useful, would be helpful, would be good, would be cool,
        would be better, would be handy, would be awesome, would be convenient, would be very, would be really,
        would be more, would be much, would be easier, be nice, be useful, be helpful, be beneficial,
        would help, would love, would like, would prefer, nice to have, i wish, i propose, i suggest, we propose,
        there should be, feature request""",
    suggestion="""please add, please consider, could we, can we, could you add, can you add, we should, we could,
        we need, we can, we want, we might, we may, should we, if we, let s, how about, what about, any plans,
        i want, i need, make sense, makes sense""",
    benefit="""would allow, would make, would enable, will allow, this would, that would, this will, this allows,
        to avoid, to improve, to reduce, to make, make it, so that, benefit, benefits""",
    capability="""no way to, a way to, any way to, ability to, an option, a setting, support for, to support,
        be possible, it possible, be able to, to add, to have, configurable""",
    feature_talk="""this feature, new feature, a feature, use case, use cases, proposal, proposed, motivation,
        alternatives, functionality, enhancement, improvement, improvements""",
    tentative="ideally, could, perhaps, maybe, consider, prefer, idea, something like, similar to, rather than",
    quality="""easier, easy, easily, useful, helpful, better, faster, simpler, improve, convenient, efficient,
        performance, expensive, cumbersome, tedious, annoying, unnecessary, inefficient, overhead""",
    present_state="currently, right now, at the moment, at present, today, for now, the current",
    offering="allow, allows, allowing, provide, provides, expose, implement, introduce, add, adds, support, supports",
    bug_talk="this bug, a bug, the bug, bug in",
    reproduction="""to reproduce, repro, reproduce, reproduced, reproduces, reproduction, reproducible, steps,
        test case, testcase, following code, following test, this code, stack trace, stacktrace, backtrace""",
    regression="""regression, used to work, worked, no longer, anymore, works fine, stopped working, not work,
        not working, broken, breaks, after upgrading, after updating""",
    failure="""error, exception, fails, fail, failed, failing, failure, crash, crashes, throws, thrown, hangs,
        deadlock, npe""",
    experience="""i get, i got, getting, when i, when trying, when using, when running, noticed, seeing, encountered,
        following error, this error, following exception""",
    wrong_result="wrong, incorrect, incorrectly, unexpected, correctly, properly, correct, invalid, inconsistent",
    expectation="expected, actual, happens, occurs, observe, observed, should return, returns, but it, instead",
    consequence="causes, caused, causing, results in, resulting in, leads to, due to, the problem is, fix",
    edge_case="null, empty, zero, negative, nan",
)

TEMPLATE = PhraseLists(
    request_template="""feature request template, describe the feature, describe the solution, solution you would like,
        your feature request, proposed solution, alternatives considered, you ve considered, feature description,
        use case, motivation, proposal, acceptance criteria, user story""",
    bug_template="""bug report template, describe the bug, bug description, what happened, this is a bug,
        went wrong""",
    reproduction_template="""to reproduce, repro, reproduction, will reproduce, actual behavior, actual behaviour,
        actual result, actual results, actual output, log output, error output, error message, stack trace""",
)

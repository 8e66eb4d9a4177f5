"""Phrases of bug reports and of requests. Points are positive for a bug and negative for a feature."""

from triage.issues.words import word_set


class PhrasePoints:
    """Lists of phrases. Each list counts once, however many of its phrases a text has."""

    def __init__(self, *lists: tuple[int, str]) -> None:
        self._points = [points for points, _ in lists]
        self._by_first_word: dict[str, list[tuple[str, int]]] = {}
        for at, (_, phrases) in enumerate(lists):
            for words in map(str.split, phrases.split(",")):
                self._by_first_word.setdefault(words[0], []).append((f" {' '.join(words)} ", at))

    def points(self, words: list[str]) -> int:
        text = f" {' '.join(words)} "
        present = self._by_first_word.keys() & words
        found = {at for word in present for phrase, at in self._by_first_word[word] if phrase in text}
        return sum(self._points[at] for at in found)


REQUEST_VERBS = word_set("""
    add adding support supporting allow allowing provide implement introduce expose enable offer let make improve create
    include extend accept permit consider use adopt switch migrate move port replace rename remove drop deprecate
    upgrade update bump document publish release refactor simplify optimize optimise reduce increase speed generalize
    generalise unify merge split extract convert integrate show display hide warn suggest give bring change customize
    export import explore investigate stabilize define specify clarify enhance backport clean cleanup disable skip
    please option ability need want better
""")
"""A title that opens with one of these asks for something, unless it goes on to say that the thing fails."""

TITLE = PhrasePoints(
    (
        4,
        """fail, fails, failed, failing, failure, failures, crash, crashes, crashed, crashing, broken, breaks, broke,
        segfault, segfaults, segmentation, panic, panics, panicked, abort, aborts, aborted, ice, npe, regression, bug,
        hang, hangs, freeze, freezes, frozen, stuck, deadlock, leak, leaks, flaky, corrupt, corrupts, corrupted,
        corruption, not work, not working, no longer, stopped, stops, throws, raises, uncaught, unhandled, fix""",
    ),
    (
        3,
        """wrong, wrongly, incorrect, incorrectly, unexpected, unexpectedly, inconsistent, invalid, bad, mismatch,
        garbled, misaligned, misleading, spurious, bogus, weird, strange, disappear, disappears, flicker, flickers,
        ignored, ignores, lost, loses, twice, typo, infinite, overflow, race, vulnerability, cut off, too, glitch,
        overlap, overlaps, clipped, truncated, blank, duplicated, odd, confusing, incompatible, unresponsive""",
    ),
    (2, "error, errors, exception, assertion, undefined, nan, issue, issues, problem, problems, slow, missing"),
    (
        1,
        """trailing, extra, stray, double, negative, empty, stale, expired, outdated, off by, out of,
        404, 404s, 500, 500s""",
    ),
    (2, "not, cannot, unable, never, nothing"),
    (2, "seeing, getting, shows, appears, looks, seems, gets, becomes, remains, stays, keeps, always, sometimes"),
    (1, "when, after, while, if, despite, even, still, instead, but, causes, returns, is, are"),
    (
        -4,
        """feature request, would be, ability to, option to, option for, an option, way to, setting to, proposal, rfc,
        suggestion, support for, please add, should support, should allow, should offer, should provide, should also,
        should have, be able, be possible, it possible, nice to, wish, configurable, customizable, tracking issue""",
    ),
    (-2, "support, feature, request, add, allow, new, better, easier, more, optional, equivalent, improvements"),
    (-1, "should, could, improve, nicer, simpler, faster, custom, automatically"),
)

BODY = PhrasePoints(
    (
        -4,
        """would be nice, would be great, would be useful, would be helpful, would be good, would be cool,
        would be better, would be handy, would be awesome, would be convenient, would be very, would be really,
        would help, would love, would like, nice to have, i wish, i propose, i suggest, we propose""",
    ),
    (
        -2,
        """please add, please consider, could we, can we, could you add, can you add, we should, we could, we need,
        we can, let s, how about, what about, any plans, would allow, would make, would enable, will allow""",
    ),
    (-2, "no way to, a way to, ability to, an option, a setting, support for, to support, be possible, it possible"),
    (-2, "this feature, new feature, a feature, use case, use cases, proposal, proposed, motivation, alternatives"),
    (-1, "ideally, could, perhaps, consider, prefer, easier, useful, helpful, currently, benefit, allow, provide"),
    (-3, "feature request template, describe the feature, describe the solution, solution you would like"),
    (2, "bug report template, describe the bug, bug description, what happened, this bug, a bug in"),
    (2, "to reproduce, repro, reproduction, reproducible, steps, actual behavior, actual behaviour, actual result"),
    (2, "traceback, stack trace, stacktrace, backtrace, panicked, segmentation fault, core dumped, caused by"),
    (2, "regression, used to work, worked, no longer, works fine, stopped working, not work, not working, broken"),
    (1, "error, exception, fails, failed, failing, crash, crashes, throws"),
    (1, "does not, did not, is not, are not, nothing, noticed, seeing, seems, sometimes"),
    (1, "expected, wrong, incorrect, incorrectly, unexpected, happens, occurs, instead"),
)

"""Read a traceback in any language: its errors, the code that it ran, and the values compared."""

import re

from state.models.reading import Failure

_MOST_LINES = 400
_LONGEST_LINE = 400
_ERROR_TYPE = re.compile(r"\b[A-Z]\w*(?:Error|Exception)\b")
_ERROR_LINE = re.compile(r"(?:E +|Caused by: )?[\w.$]*(?:Error|Exception): |panic: |error(?:\[\w+\])?: ")
_DOTTED_FRAME = re.compile(r"at (?:async |new )?([\w.$/<>]+) ?\(")
_GO_FRAME = re.compile(r"[\w./-]+\.(?:\(\*?(\w+)\)\.)?(\w+)\((?:0x|\{|\.\.\.|\))")
_PYTHON_FRAME = re.compile(r'(?:File "[^"]+", line \d+,|\S+\.py:\d+:) in (\w+)|(?:async )?def (\w+)\(')
_FOREIGN = re.compile(
    r"site-packages|node_modules|node:|/lib/python|<frozen|^(?:runtime|testing|reflect)\."
    r"|^at (?:com\.|org\.)?(?:javax?|jdk|sun|junit|testng|mockito|assertj|hamcrest|awaitility|kotlin|scala|System)\."
)
_SOURCE_LINE = re.compile(r"> +(?:\d+ \|)?(.*)")
_CALL = re.compile(r"\b([A-Za-z_]\w*+)\(")
_LITERAL = re.compile(r"""(?<!\w)[bfr]?(?:"([^"]*+)"|'([^']*+)')|(?<![\w.])(-?\d++(?:\.\d++)?)(?!\w)""")
_COMPARISONS = tuple(
    re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for pattern in (
        r"^(?:E +|(?:E +)?AssertionError: |\A)assert (?P<got>.+?) (?:==|is) (?P<want>.+)",
        r"AssertionError: (?P<got>.+?) != (?P<want>.+)",
        r"expected: ?<(?P<want>.*?)> but was: ?<(?P<got>.*)>",
        r"expected \[(?P<want>.*?)\] but found \[(?P<got>.*)\]",
        r"^expected ?: (?P<want>.+)\n(?:received|actual|got|but was) *: (?P<got>.+)",
        r"^left: (?P<got>.+)\nright: (?P<want>.+)",
        r"(?:\bgot:?|\) =) (?P<got>.+?)[,;]? (?:want|expected):? (?P<want>.+)",
        r"\b(?:want|expected):? (?P<want>.+?)[,;]? (?:but )?got:? (?P<got>.+)",
        r"\bexpected (?P<got>.+?) to (?:deeply |strictly )?(?:equal|be) (?P<want>.+)",
    )
)
_JUNIT_DIFFERENCE = re.compile(r"(.*?)\[(.*)\](.*)")


def error_types(text: str) -> list[str]:
    """List the exceptions named, apart from those that any failed assertion raises."""
    return [name for name in dict.fromkeys(_ERROR_TYPE.findall(text)) if not name.startswith("Assert")]


def literals(text: str) -> list[str]:
    return [double or single or number for double, single, number in _LITERAL.findall(text)]


class FailureTrace:
    def __init__(self, failure: Failure) -> None:
        lines = [line.strip()[:_LONGEST_LINE] for line in failure.detail.splitlines() if line.strip()]
        if len(lines) > _MOST_LINES:
            lines = lines[: _MOST_LINES // 2] + lines[-_MOST_LINES // 2 :]
        self.message = failure.message.strip()[:_LONGEST_LINE]
        self.lines = [self.message, *lines]

    def errors(self) -> list[str]:
        return list(dict.fromkeys([self.message, *filter(_ERROR_LINE.match, self.lines)]))

    def frames(self) -> list[tuple[str, str]]:
        """List the class, if any, and function of each frame that is not a library's, innermost first."""
        inner_first, inner_last = [], []
        for line in self.lines:
            if _FOREIGN.search(line):
                continue
            if found := _DOTTED_FRAME.match(line):
                path, _, function = found[1].rpartition(".")
                inner_first.append((path.rpartition(".")[2].partition("$")[0], function))
            elif found := _PYTHON_FRAME.match(line):
                inner_last.append(("", found[1] or found[2]))
            elif found := _GO_FRAME.match(line):
                inner_first.append((found[1] or "", found[2]))
        return list(dict.fromkeys(inner_first + inner_last[::-1]))

    def statements(self) -> list[str]:
        """List the failing statements, and the runner's account of their parts."""
        marked = [found[1] for line in self.lines if (found := _SOURCE_LINE.match(line))]
        return marked + [line for line in self.lines if " where " in line or ") = " in line]

    def test_source(self) -> list[str]:
        """List the test's own lines down to the failing one, where the runner prints them."""
        end = next((at for at, line in enumerate(self.lines) if _SOURCE_LINE.match(line)), 0)
        return [line for line in self.lines[1 : end + 1] if not line.startswith(("def ", "async def ", "@", "#"))]

    def calls(self) -> list[str]:
        return _CALL.findall("\n".join(self.statements() + self.test_source()))

    def comparison(self) -> tuple[str, str] | None:
        """Return the actual and the expected value, as the runner wrote them."""
        text = "\n".join([*self.lines[:1], *self.lines[1:][-60:]])
        for pattern in _COMPARISONS:
            if found := pattern.search(text):
                got, want = found["got"], found["want"]
                marked = [_JUNIT_DIFFERENCE.fullmatch(side) for side in (got, want)]
                if "but was" in found[0] and marked[0] and marked[1]:
                    return "".join(marked[0].groups()), "".join(marked[1].groups())
                return got, want
        return None

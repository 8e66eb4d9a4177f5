"""Synonyms and common words of bug reports and test names."""

import re
from functools import lru_cache

from triage.issues.words import terms, token_terms, tokens

# The first word of a line stands for the rest.
_SYNONYMS = """
    trailing end ending final last suffix tail dangling
    leading start beginning first prefix front
    hyphen dash
    whitespace space blank spaces
    newline linebreak crlf linefeed
    dot period
    string str text textual
    integer int numeric
    boolean bool
    null none nil undefined nonetype
    duplicate twice double repeated dedupe deduplicate dup doubled
    order sort unsorted reorder reversed backwards
    case lowercase uppercase capital capitalize casing lower upper insensitive
    negative minus
    rounding precision
    remove delete strip trim
    config configuration settings
    directory folder dir
    argument arg parameter param
    attribute attr
    maximum max
    minimum min
    timezone tz
    unicode accent accented diacritic ascii
    crash raise throw threw thrown panic exception traceback
    hang timeout deadlock freeze forever
    slow performance faster quadratic
"""
_CANONICAL = {term: group[0] for line in _SYNONYMS.strip().splitlines() for group in [terms(line)] for term in group}
CHARACTERS = {
    "-": "hyphen",
    "_": "underscore",
    " ": "whitespace",
    "\\t": "whitespace tab",
    "\\n": "newline whitespace",
    "\\r": "newline whitespace",
    "/": "slash",
    "\\\\": "backslash",
    ".": "dot",
    ",": "comma",
    ";": "semicolon",
    ":": "colon",
    '"': "quote",
    "'": "quote apostrophe",
    "0": "zero",
}
_NUMBER_AS_TYPE = re.compile(r" (?:a|as|to|not|of|be) numbers?\b(?! of)")  # Unlike "port number".
_QUOTED_CHARACTER = re.compile(r"""(?<!\w)(["'`])([-_/.,;:]|\\n)\1(?!\w)""")


@lru_cache(maxsize=1 << 15)
def token_concepts(token: str) -> tuple[str, ...]:
    return tuple(_CANONICAL.get(term, term) for term in token_terms(token))


def spell_out(text: str) -> str:
    """Add the words that the text implies: a quoted "-" is a hyphen, and "a number" is a type."""
    text = _NUMBER_AS_TYPE.sub(r"\g<0> integer", text)
    return _QUOTED_CHARACTER.sub(lambda found: f"{found[0]} {CHARACTERS[found[2]].split()[0]}", text)


def concepts(text: str) -> frozenset[str]:
    """Return a text's terms, with synonyms made equal."""
    return frozenset(concept for token in tokens(text) for concept in token_concepts(token))


FILLER = concepts("""
    test spec should assert expect check verify ensure work handle return give get got make let use keep kept leave
    left stay come back become produce yield include contain apply applied support allow accept reject ignore preserve
    respect honor honour treat correct correctly incorrect incorrectly properly wrong wrongly right bad ok good broken
    break bug issue problem fail failure error fix regression unexpected actual result value output input behavior
    behaviour basic simple default example sample smoke sanity happy misc main foo bar baz one two new old like always
    appear show never sometimes seem call method function given true false self init util utils helper src lib py js
    ts java go
""")
"""Words that say nothing about which test or which fault is meant."""

GENERIC_TEST_WORDS = FILLER | concepts("""
    setup teardown cleanup create read update remove list add set put post run parse load save empty null valid
    invalid success equal string integer name all it case suite unit integration import version
""")
"""A test whose name has only these exists in many files."""

STOCK_ERROR_WORDS = FILLER | concepts("""
    object attribute type null index range bounds length list string integer float boolean key argument positional
    keyword required missing invalid illegal empty found find such file directory module named defined read property
    properties reading callable iterable subscriptable unsupported operand literal base division zero pointer memory
    address dereference runtime heap whitespace stack overflow maximum recursion depth exceeded connection refused
    reset peer closed hang timed time within seconds ms finish process completed exit code status command exited
    signal killed permission denied condition equal equality deep received want crash unable cause lambda fulfilled
    context deadline build compilation compile step job operation canceled cancelled unknown internal server token
    syntax left match
""")
"""What runtimes and runners say about any fault."""

SYMPTOMS = concepts("crash hang slow leak duplicate order case rounding unicode null empty negative typo")
"""Kinds of fault. A title that names one which the failure does not show is about another fault."""

_OPPOSITES = """
    leading/trailing minimum/maximum encode/decode serialize/deserialize import/export read/write upload/download
    login/logout request/response width/height row/column add/remove ascending/descending
"""
OPPOSITES = tuple(map(concepts, _OPPOSITES.split()))
"""A title with one of a pair is not about a failure that has only the other."""

CRASH = concepts("crash")

"""Recognise a failure that a runner reports but no test caused: code that does not load, or an outage."""

import re
from collections.abc import Iterable

from state.models.reading import Failure, FailureClass
from triage.readers.text import MESSAGE_CHARS, clip_line

_LINE_CHARS = 600
_SOURCE_FILE = re.compile(r"[^:>]*\.(?:py|[cm]?[jt]sx?|rb|php|exs)")
_LOADER = re.compile(r"_FailedTest|ModuleImportFailure|^Failure: |Failed to import test module|failed to run")
_TYPE_ERROR = re.compile(r"\berror TS\d{4,5}:|^TS\d{4,5}: |^TypeCheckError\b|^TSError\b")
_WILL_NOT_LOAD = re.compile(
    r"\bTS\d{4,5}: |\b(?:Syntax|Indentation|Tab|Import|Parse|Compile)Error\b|Transform failed|Parse (?:error|failure)"
    r"|does not provide an export named|ERR_REQUIRE_ESM|ERR_UNKNOWN_FILE_EXTENSION|Could not locate module"
)
# An installed package or a system library is there, and does not load.
_BROKEN_PACKAGE = re.compile(
    r"cannot import name .{0,200}(?:(?:site|dist)-packages|/lib/python3\.\d)|cannot open shared object|DLL load failed"
    r"|Library not loaded|version `\w+_[\d.]+' not found|\.so[\d.]*: undefined symbol|NODE_MODULE_VERSION"
    r"|Can't locate \S+ in @INC|there is no package called|PackageNotFoundError|No package '.*' found"
    r"|binary incompatibility|Cannot find native binding|ERR_PACKAGE_PATH_NOT_EXPORTED|ES Module \S*node_modules"
    r"|The requested module '[a-z@][\w-][^']*' (?:does not provide|is a CommonJS)"
)
_PYTHON_MODULE = re.compile(r"No module named '?([\w.]+)")
_OTHER_MODULE = re.compile(
    r"""(?:Cannot find (?:module|package)|[Ff]ailed to (?:resolve import|load url)|cannot load such file --"""
    r"""|Module not found: (?:Error: )?Can't resolve|\[ERROR\] Could not resolve(?= ")) ['"]?(\S+)"""
)
_OWN_PATH = re.compile(r"[./~#$]|@/|[A-Za-z]:[\\/]|(?:src|lib|app|tests?|spec)(?:[/_]|$)")
_INSTALLED = re.compile(r"(?:site|dist)-packages|node_modules|/gems/")
_FRAME = re.compile(r"\S\.py(?::\d+: in |\", line )")

_UNREACHABLE = re.compile(
    r"Could(?: not|n't) resolve host|failure in name resolution|Name or service not known|nodename nor servname"
    r"|no such host|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ECONNRESET|ENETUNREACH|UnknownHostException|Network is unreachable"
    r"|Max retries exceeded with url|(?:Connection|[Rr]ead|[Cc]onnect) timed out|TLS handshake timeout|i/o timeout"
    r"|Failed to open TCP connection|Failed to connect to|net::ERR_(?:NAME_NOT_RESOLVED|CONNECTION_TIMED_OUT)"
    r"|\b(?:50[234] Server Error|429 Client Error)|(?:returned error|HTTP response code): (?:50[234]|429)"
)
_HOST = re.compile(
    r"""(?:https?://|host[=:] ?|lookup |ENOTFOUND |EAI_AGAIN |HostException: |connect(?:ion)? to )['"]?"""
    r"((?:[a-z0-9-]++\.)++[a-z]{2,}+)"
)
# Tests use such names in order to fail, or to be mocked.
_NO_REAL_HOST = re.compile(
    r"(?:^|\.)(?:example(?:\.\w+)?|test|invalid|local(?:host|domain)?|internal)$|non-?exist|not-?exist|fake|bogus|mock"
)
_EXHAUSTED = re.compile(
    r"(?:CUDA|HIP|MPS backend|XPU)(?: error:)? out of memory|\bOutOfMemoryError(?!: Requested array)"
    r"|heap out of memory|No space left on device|\bENOSPC\b|Temporary failure in name resolution"
    r"|CUDA driver version is insufficient|No CUDA GPUs are available|Cannot connect to the Docker daemon"
)
_COMPARES = re.compile(r"(?i)\bassert|\bexpect|\bwant|\bmock|side_effect|did not (?:match|raise)")
_NOT_STATED = re.compile(r"(?i)\bwarn|retrying|^\s*+(?:>|\d++ \||raise |throw |#|//)")
_PROGRAM_FAILED = re.compile(r"(?i)\b(?:return(?:ed)?|exit)[ _]?(?:code|status)|CalledProcessError|command failed")
_RAISED = re.compile(r"E {3,}+[\w.]++: |\s*+(?:Caused by|\[cause\]|ERROR|[Ee]rror|fatal|curl): ")


def reclassified(failure: Failure) -> Failure:
    """Give a failure the class of its real cause. It keeps its test's name."""
    message = failure.message[:_LINE_CHARS]
    if _names_outside_outage(message) or (_EXHAUSTED.search(message) and not _COMPARES.search(message)):
        return failure.but(failure_class="infra")
    raised = (line for line in failure.detail.splitlines() if _RAISED.match(line))
    if outage := next(filter(_names_outside_outage, raised), None):
        return failure.but(failure_class="infra", message=clip_line(outage.removeprefix("E ").strip(), MESSAGE_CHARS))
    if failure.failure_class != "test":
        return failure
    if _TYPE_ERROR.search(message) and not _COMPARES.match(message):
        return failure.but(failure_class="build")
    if not _was_loading(failure):
        return failure
    # The loader's own message can hide the error, which then ends the trace.
    for line in (message, *(failure.detail.splitlines()[::-1][:6] if _LOADER.search(message) else ())):
        if missing := class_of_failed_import(line, f"{failure.test or ''}\n{failure.detail}"):
            return failure.but(failure_class=missing)
        if _WILL_NOT_LOAD.search(line) and "JSON" not in line:
            return failure.but(failure_class="build")
    return failure


def _names_outside_outage(line: str) -> bool:
    line = line[:_LINE_CHARS]
    if not _UNREACHABLE.search(line) or _NOT_STATED.search(line) or _COMPARES.search(line):
        return False
    host = _HOST.search(line)
    return bool(host and not _NO_REAL_HOST.search(host[1]))


def outage_behind(message: str, output: Iterable[str]) -> str | None:
    """Find an outage in a program's last error, where a test says only that the program failed."""
    if not _PROGRAM_FAILED.search(message[:_LINE_CHARS]):
        return None
    errors = [line for line in output if _RAISED.match(line)]
    return errors[-1][:_LINE_CHARS] if errors and _names_outside_outage(errors[-1]) else None


def class_of_failed_import(line: str, trace: str) -> FailureClass | None:
    """Class a module that does not load as `build` if it is the project's, else `dependency`. None for other lines."""
    if _BROKEN_PACKAGE.search(line):
        return "dependency"
    if found := _OTHER_MODULE.search(line):
        # A relative path belongs to whoever asked for it.
        importer = trace.partition("Require stack:\n")[2].partition("\n")[0] if found[1].startswith(".") else ""
        return "build" if _OWN_PATH.match(found[1]) and not _INSTALLED.search(found[1] + importer) else "dependency"
    if not (found := _PYTHON_MODULE.search(line)):
        return None
    package, _, submodule = found[1].partition(".")
    lines = [row[:_LINE_CHARS] for row in trace.replace("\\", "/").splitlines()]
    own_folder = re.compile(rf"""(?:^|[/"]){re.escape(package)}/""")
    if _OWN_PATH.match(package) or any(own_folder.search(row) and not _INSTALLED.search(row) for row in lines):
        return "build"
    # Python names the first part that it cannot find, so with a dot the package itself is there.
    importer = next((row for row in reversed(lines) if _FRAME.search(row)), "")
    return "build" if submodule and not _INSTALLED.search(importer) else "dependency"


def _was_loading(failure: Failure) -> bool:
    test = (failure.test or "")[:_LINE_CHARS]
    is_collector = failure.runner == "pytest" and "::" not in test
    return not test or is_collector or bool(_SOURCE_FILE.fullmatch(test) or _LOADER.search(f"{test} {failure.message}"))

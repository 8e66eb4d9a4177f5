"""Name what a lane lacks, from the error that this causes."""

import re
from collections.abc import Sequence

from state.models.reading import Failure

_SERVICES = {
    "5432": "PostgreSQL", "3306": "MySQL", "6379": "Redis", "27017": "MongoDB", "5672": "RabbitMQ",
    "9200": "Elasticsearch", "11211": "Memcached", "9092": "Kafka",
}  # fmt: skip
_REFUSED = re.compile(
    r"(?i)connection ?refused|ECONNREFUSED|(?:could not|couldn't|can't|cannot|failed to) connect to"
    r"|connection to server .* failed|Error \d+ connecting to"
)
_PORT = re.compile(r"(?:port[ =]|(?:localhost|127\.0\.0\.1|::1\]?)(?::|', ))(\d{2,5})\b")
_DOCKER, _NETWORK, _SUBMODULE = "Docker", "the network (see `test_network`)", "the submodule"
_NEEDS = tuple(
    (re.compile(pattern), need)
    for pattern, need in [
        (r"(?i)docker daemon|docker\.sock|valid Docker environment", _DOCKER),
        (
            r"(?i)failure in name resolution|name or service not known|network is unreachable|EAI_AGAIN|\bENOTFOUND"
            r"|ENETUNREACH|no such host|UnknownHostException|could not (?:resolve|translate) host",
            _NETWORK,
        ),
        (r"settings are not configured|DJANGO_SETTINGS_MODULE", "the setting DJANGO_SETTINGS_MODULE (see `test_env`)"),
        (
            r"KeyError: (?:key not found: )?['\"]([A-Z][A-Z\d]*_[A-Z\d_]+)['\"]"
            r"|[Ee]nv(?:ironment)? var(?:iable)?:? \W?([A-Z][A-Z\d_]+)|\b([A-Z][A-Z\d_]+)\W? (?:environment variable"
            r"|setting must|(?:is )?not set|must be set)",
            "the setting {} (see `test_env`)",
        ),
        (
            r"(?:No module named|Cannot find (?:module|package)|cannot find package|cannot load such file --"
            r"|no required module provides package) ['\"]?([\w@./-]*\w)",
            "the module {} (see `setup`)",
        ),
        (r"([\w.+-]+): (?:command )?not found$|spawn (\S+) ENOENT|\"(\S+)\": executable file not", "the program {}"),
    ]
)


def missing_need(failure: Failure, absent_submodules: Sequence[str] = ()) -> str | None:
    """Name the service, submodule, module, setting or program whose absence this error shows."""
    message = failure.message[:1000]
    if re.search(r"(?i)no such file|not found|cannot (?:find|load|import)|no module|ENOENT|not exist", message):
        for path in absent_submodules:
            if re.search(rf"(?<![\w-]){re.escape(path.rpartition('/')[2])}(?![\w-])", message):
                return f"{_SUBMODULE} {path}"
    for pattern, need in _NEEDS:
        if found := pattern.search(message):
            return need.format(*filter(None, found.groups()))
    if not _REFUSED.search(message):
        return None
    port = _PORT.search(message) or _PORT.search(failure.detail)
    return f"{_SERVICES.get(port[1], 'a service')} on port {port[1]}" if port else "a service"


def outside_need(failures: Sequence[Failure], absent_submodules: Sequence[str]) -> str | None:
    """Name what these failures lack, if each lacks something that no patch could supply or take away.

    A module, a setting or a server on an unknown port is no such thing: the patch may be why it is missing.
    """
    needs = [missing_need(failure, absent_submodules) or "" for failure in failures]
    outside = (_DOCKER, _NETWORK, _SUBMODULE, *_SERVICES.values())
    return needs[0] if needs and all(need.startswith(outside) for need in needs) else None

"""Read from a project's set-up where its npm packages come from."""

import re
from collections.abc import Mapping, Sequence

from lanes.drift.moves import NotKnownError

SETTINGS_FILE = re.compile(r"(?:^|/)(?:\.yarnrc(?:\.yml)?|pnpm-workspace\.yaml)$")
_COMMAND = re.compile(r"(?i)(?:\b(?:p?npm|yarn) |\b(?:npm_config|yarn)_)[^\n;&|]*")
_REGISTRY = re.compile(r"""(?i)(?:--|\bnpm_config_|\bnpm (?:config )?set )registry[ =]["']?([^\s"';&|]+)""")
_ANY_SETTING = re.compile(r"(?i)[-_: ](?:npm)?registry(?:_?server)?[ =]")


def registry_settings(scripts: Sequence[str], files: Mapping[str, str]) -> dict[str, str]:
    """Return npm's setting for the registry that set-up names, so that no private name is taken from a public one."""
    if named := next((name for name, text in files.items() if re.search(r"(?i)registr(?:y|ies)", text)), ""):
        raise NotKnownError(f"{named} names a registry that npm cannot be told of")
    commands = "\n".join(_COMMAND.findall("\n".join(scripts).replace("\\\n", " ")))
    registries = set(_REGISTRY.findall(commands))
    if len(registries) > 1 or _ANY_SETTING.search(_REGISTRY.sub("", commands)):
        raise NotKnownError("set-up names a registry that npm cannot be told of")
    return {"registry": registries.pop()} if registries else {}

"""The config's JSON Schema, for editors. In a checkout: `python -m dawnpatrol.schema > docs/config.schema.json`."""

import json
import re
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import core_schema

from dawnpatrol.views import output
from state.config.base import duration_in_seconds
from state.config.delivery_target import DeliveryTarget
from state.config.project import AgentSettings, Config

Schema = dict[str, Any]

MANUAL = Path(__file__).resolve().parents[1] / "docs" / "config.md"
_NULL = {"type": "null"}
_DURATION = r"^\s*(?=.*[1-9])(\d{1,9}(\.\d+)? ?[smhdSMHD] ?)+\s*$"
_BOOLEAN_WORDS = "|".join(
    "".join(f"[{letter}{letter.upper()}]" for letter in word)
    for word in ("true", "false", "yes", "no", "on", "off", "t", "f", "y", "n")
)


class _YamlSchema(GenerateJsonSchema):
    """Accept what the loader does. It reads every scalar as text and drops empty values; an editor types each."""

    def str_schema(self, schema: core_schema.StringSchema) -> Schema:
        return super().str_schema(schema) | {"type": ["string", "number", "boolean"]}

    def int_schema(self, schema: core_schema.IntSchema) -> Schema:
        return super().int_schema(schema) | {"type": ["integer", "string"], "pattern": r"^\d+$"}

    def float_schema(self, schema: core_schema.FloatSchema) -> Schema:
        return super().float_schema(schema) | {"type": ["number", "string"], "pattern": r"^(\d+\.?\d*|\.\d+)$"}

    def bool_schema(self, schema: core_schema.BoolSchema) -> Schema:
        spelled = {"type": "string", "pattern": f"^({_BOOLEAN_WORDS}|0|1)$"}
        return _any_of({"type": "boolean"}, spelled, {"type": "integer", "minimum": 0, "maximum": 1})

    def dict_schema(self, schema: core_schema.DictSchema) -> Schema:
        values = self.generate_inner(schema["values_schema"])
        return {"type": "object", "additionalProperties": _any_of(values, _NULL)}

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> Schema:
        if schema["function"]["function"] is duration_in_seconds:
            return {"type": "string", "pattern": _DURATION}
        inner = super().function_before_schema(schema)
        if inner.get("type") == "array":  # One value will do.
            return _any_of(inner["items"], inner | {"items": _any_of(inner["items"], _NULL)})
        return inner


def config_schema(manual: str) -> Schema:
    generated = Config.model_json_schema(schema_generator=_YamlSchema)
    models = generated.pop("$defs")
    root = _inlined(generated, "", models, descriptions(manual))
    heading = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "dawnpatrol config"}
    return heading | root | {"type": ["object", "null"]}


def descriptions(manual: str) -> dict[str, str]:
    """Read each dotted key's description from the manual's tables headed Key, Default and Meaning."""
    found: dict[str, str] = {}
    for table in re.findall(r"(?m)^\| Key \| Default \| Meaning \|\n.*\n((?:\|.*\n?)+)", manual):
        for row in table.splitlines():
            keys, default, meaning = (cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", row)[1:-1])
            names = re.findall(r"`([\w.]+)`", keys)
            meaning = re.sub(r"\[([^]]+)\]\(([^)]+)\)", r"\1 (docs/\2)", meaning)
            defaults = default.split(", ")
            defaults = defaults if len(defaults) == len(names) else [default] * len(names)
            for name, own in zip(names, defaults, strict=True):
                found[name] = f"{meaning}. Default: {own}." if own else f"{meaning}."
    return found


def _inlined(node: Schema, key: str, models: dict[str, Schema], described: dict[str, str]) -> Schema:
    """Write models out in place and describe their keys, since a key's meaning depends on where it stands."""
    if "$ref" in node:
        name = node["$ref"].rpartition("/")[2]
        model = _inlined(models[name], key, models, described)
        if name == DeliveryTarget.__name__:
            del model["properties"]["pull_request"]  # Only a routine's `deliver` takes it.
            return _any_of({"type": "string"}, model)
        return _agent(model) if name == AgentSettings.__name__ else model
    if "anyOf" in node:
        return _any_of(*(_inlined(option, key, models, described) for option in node["anyOf"]))
    # A model's defaults are parsed values, such as seconds, which the file does not take.
    node = {word: value for word, value in node.items() if word not in ("title", "description", "default")}
    if "items" in node:
        node["items"] = _inlined(node["items"], key, models, described)
    fields = {}
    for name, field in node.get("properties", {}).items():
        dotted = f"{key}.{name}" if key else name
        value = _inlined(field, dotted, models, described)
        value = value if name in node.get("required", ()) else _any_of(value, _NULL)
        description = described.get(dotted) or described.get(key)
        fields[name] = {"description": description} | value if description else value
    return node | {"properties": fields} if fields else node


def _agent(model: Schema) -> Schema:
    name_or_command = [{"required": [key], "properties": {key: {"not": _NULL}}} for key in ("name", "command")]
    return _any_of(*model["properties"]["name"]["anyOf"], model | {"oneOf": name_or_command})


def _any_of(*options: Schema) -> Schema:
    flat = [inner for option in options for inner in option.get("anyOf", [option])]
    return {"anyOf": [option for number, option in enumerate(flat) if option not in flat[:number]]}


if __name__ == "__main__":
    output.say(json.dumps(config_schema(MANUAL.read_text(encoding="utf-8")), indent=1))

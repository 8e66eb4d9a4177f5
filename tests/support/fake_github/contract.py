"""Holds requests and replies to GitHub's OpenAPI description."""

import json
import re
from functools import cache, reduce
from pathlib import Path

from jsonschema import Draft4Validator, ValidationError, validators
from jsonschema.exceptions import best_match

from .routing import REPOSITORY

DATE = r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(Z|[+-]\d\d:\d\d)?)?"
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)")

# Where real GitHub differs from its description.
UNDESCRIBED_QUERIES = {
    (f"{REPOSITORY}/issues", "after"): "GitHub's own Link header carries this cursor",
}
UNDESCRIBED_STATUSES = {
    ("*", 404): "any route answers so for a thing that is absent or hidden",
    (f"{REPOSITORY}/actions/jobs/{{job_id}}/logs", 410): "the log has expired",
    (f"{REPOSITORY}/commits/{{ref}}/check-runs", 422): "the ref names no commit",
    (f"{REPOSITORY}/actions/permissions/workflow", 403): "a workflow's token cannot hold `administration`",
    (f"{REPOSITORY}/branches/{{branch}}/protection", 403): "a workflow's token cannot hold `administration`",
}
# `created` is typed as one date-time, but takes the search syntax for dates.
CREATED_RANGE = re.compile(r"([<>]=?)?DATE|(DATE|\*)\.\.(DATE|\*)".replace("DATE", DATE))


@cache
def load_contract(path):
    if not Path(path).is_file():
        raise FileNotFoundError(f"DAWNPATROL_OPENAPI names {path}, which is no file. Get it with .ci/fetch-openapi DIR")
    return Contract(json.loads(Path(path).read_bytes()))


class Contract:
    def __init__(self, description):
        self._description = description
        self._validators = {}
        self._known_valid = set()
        keywords = {"$ref": self._check_reference, "format": _check_format}
        self._validator_class = validators.extend(Draft4Validator, keywords)

    def check_request(self, template, path_values, request):
        operation = self._operation(template, request)
        if operation is None:
            return ["no such operation"]
        parameters = {(p["in"], p["name"]): p for p in map(self._resolve, operation.get("parameters", []))}
        given = {("path", name): str(value) for name, value in path_values.items()}
        given |= {("query", name): value for name, value in request.query.items()}
        problems = []
        for (place, name), text in given.items():
            if (place, name) == ("query", "created") and (place, name) in parameters:
                problems += [] if CREATED_RANGE.fullmatch(text) else [f"parameter created: {text!r} is no range"]
            elif (place, name) in parameters:
                problems += self._check_parameter(name, parameters[place, name]["schema"], text)
            elif (template, name) not in UNDESCRIBED_QUERIES:
                problems.append(f"unknown {place} parameter {name!r}")
        described = self._resolve(operation.get("requestBody", {}))
        if request.body is None:
            return problems + ["a body is required"] * described.get("required", False)
        if not described:
            return [*problems, "takes no body"]
        return problems + self._check("body", _json_schema_of(described), request.body, closed=True)

    def check_reply(self, template, request, reply):
        operation = self._operation(template, request)
        if operation is None:
            return []  # Already reported of the request.
        if str(reply.status) not in operation["responses"]:
            excused = UNDESCRIBED_STATUSES.keys() & {("*", reply.status), (template, reply.status)}
            return [] if excused else [f"undocumented status {reply.status}"]
        schema = _json_schema_of(self._resolve(operation["responses"][str(reply.status)]))
        return self._check(f"reply {reply.status}", schema, reply.body) if schema else []

    def _operation(self, template, request):
        return self._description["paths"].get(template, {}).get(request.method.lower())

    def _check_parameter(self, name, schema, text):
        value = text
        if self._resolve(schema).get("type") in ("integer", "boolean"):
            value = int(text) if text.isdecimal() else {"true": True, "false": False}.get(text, text)
        return self._check(f"parameter {name}", schema, value)

    def _check(self, what, schema, value, closed=False):
        error = best_match(self._validator(schema, closed).iter_errors(value))
        return [f"{what}{error.json_path[1:]}: {error.message[:300]}"] if error else []

    def _validator(self, schema, closed=False):
        key = (id(schema), closed)
        if key not in self._validators:
            self._validators[key] = self._validator_class(_translate(schema, closed))
        return self._validators[key]

    def _resolve(self, node):
        while "$ref" in node:
            node = reduce(dict.__getitem__, node["$ref"].split("/")[1:], self._description)
        return node

    def _check_reference(self, validator, reference, value, schema):
        # The same users and repositories recur in nearly every reply.
        key = hash((reference, repr(value)))
        if key not in self._known_valid:
            errors = list(self._validator(self._resolve(schema)).iter_errors(value))
            if not errors:
                self._known_valid.add(key)
            yield from errors


def _check_format(validator, name, value, schema):
    if name == "date-time" and isinstance(value, str) and not TIMESTAMP.fullmatch(value):
        yield ValidationError(f"{value!r} is not a date-time")


def _json_schema_of(described):
    return described.get("content", {}).get("application/json", {}).get("schema")


def _translate(schema, closed):
    """OpenAPI 3.0 to JSON Schema. With `closed`, objects refuse fields that are not described."""
    result = {name: value for name, value in schema.items() if name not in ("description", "example", "title")}
    for name in result.keys() & {"allOf", "anyOf", "oneOf"}:
        result[name] = [_translate(option, closed) for option in result[name]]
    for name in result.keys() & {"items", "additionalProperties"}:
        if isinstance(result[name], dict):
            result[name] = _translate(result[name], closed)
    if "properties" in result:
        result["properties"] = {name: _translate(field, closed) for name, field in result["properties"].items()}
        if closed:
            result.setdefault("additionalProperties", False)
    if not result.pop("nullable", False):
        return result
    if "type" in result and not result.keys() & {"allOf", "anyOf", "oneOf", "enum"}:
        return result | {"type": [result["type"], "null"]}  # Quicker than anyOf, and its errors are clearer.
    return {"anyOf": [{"type": "null"}, result]}

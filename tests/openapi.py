"""Checks calls against Discord's OpenAPI description: `./run_bot.sh test --openapi=PATH`."""

import json
import re
from functools import cache

from jsonschema import Draft202012Validator


@cache
def _spec(path):
    return json.loads(path.read_text(encoding="utf-8"))


def check(path, call):
    spec = _spec(path)
    fitting = [route for route in spec["paths"] if re.fullmatch(re.sub(r"{\w+}", "[^/]+", route), call.path)]
    assert fitting, f"Discord has no {call.path}"
    operation = spec["paths"][min(fitting, key=lambda route: route.count("{"))][call.method.lower()]

    def validate(value, schema):
        Draft202012Validator({**schema, "components": spec["components"]}).validate(value)

    parameters = {parameter["name"]: parameter["schema"] for parameter in operation.get("parameters", ())}
    for name, value in call.query.items():
        is_text = parameters[name].get("type") not in ("integer", "boolean")
        validate(value if is_text else json.loads(value), parameters[name])
    if call.body is not None:
        validate(call.body, operation["requestBody"]["content"]["application/json"]["schema"])

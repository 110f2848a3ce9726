"""A form's schema as it is sent. It enters the ledger's key, so it holds only what the form declares.

Write `class Name(BaseModel, title="Name")`, with `json_schema_extra={"description": …}` for anything that the
model should read. The class can then be renamed, moved and documented freely. Changing a title, a field or a
description makes users buy those replies again.
"""

import json
import re
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import ModelSchema

_REFERENCE = re.compile(r'(?<="#/\$defs/)[^"]+')


def wire_schema(form: type[BaseModel]) -> dict[str, Any]:
    schema = form.model_json_schema(schema_generator=_Declared)
    if parts := schema.get("$defs"):
        # Pydantic files the parts under their class names.
        titles = {name: part.get("title", name) for name, part in parts.items()}
        if len(set(titles.values())) < len(titles):
            raise TypeError(f"Two parts of the form {form.__name__} have one title.")
        schema["$defs"] = {titles[name]: parts[name] for name in sorted(parts, key=titles.__getitem__)}
        schema = json.loads(_REFERENCE.sub(lambda name: titles[name[0]], json.dumps(schema)))
    return schema


class _Declared(GenerateJsonSchema):
    def model_schema(self, schema: ModelSchema) -> JsonSchemaValue:
        written = super().model_schema(schema)
        extra = schema["cls"].model_config.get("json_schema_extra")
        if not (isinstance(extra, dict) and "description" in extra):
            written.pop("description", None)
        return written

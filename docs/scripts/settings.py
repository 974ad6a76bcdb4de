"""Writes each setting's help and range, from its field, into config.toml and docs/settings.md."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from shadows.settings import defaults

ROOT = Path(__file__).parents[2]
HEADING = "## Every setting\n"


def sections() -> Iterator[tuple[str, BaseModel]]:
    return ((name, getattr(defaults(), name)) for name in defaults().known_keys())


def values(schema: dict[str, Any]) -> str:
    """What a field accepts, from its JSON schema."""
    if "enum" in schema:
        return ", ".join(f"`{name}`" for name in schema["enum"])
    if schema.get("type") == "array":
        return f"a list, each {values(schema.get('items') or schema['prefixItems'][0])}"
    if schema.get("type") not in ("integer", "number"):
        return {"boolean": "true, false", "string": "text"}.get(schema.get("type", ""), "a table")
    least = f"above {schema['exclusiveMinimum']:g}," if "exclusiveMinimum" in schema else None
    most = schema.get("maximum", schema.get("exclusiveMaximum", 1) - 1)
    return (least or f"{schema['minimum']:g}") + (f" to {most:,.10g}" if most else " or more")


def rows(prefix: str, table: BaseModel) -> Iterator[str]:
    described: set[type] = set()
    for name, schema in table.model_json_schema()["properties"].items():
        value, meaning = getattr(table, name), schema.get("description", "")
        is_table = isinstance(value, BaseModel)
        default = "" if is_table else f"`{json.dumps(value)}`".replace('"', "")
        yield f"| `{prefix}.{name}` | {default} | {values(schema)} | {meaning} |"
        if is_table and type(value) not in described:
            described.add(type(value))
            yield from rows(f"{prefix}.{name}", value)


def page(old: str) -> str:
    lines = ["| key | default | values | meaning |", "|---|---|---|---|"]
    lines += [row for name, table in sections() for row in rows(name, table)]
    return old.partition(HEADING)[0] + HEADING + "\n" + "\n".join(lines) + "\n"


def commented(config: str) -> str:
    lines, tables, section = [], dict(sections()), ""
    for line in config.splitlines():
        if heading := re.fullmatch(r"\[(\w+)\]", line):
            section = heading[1]
        elif key := re.match(r"(\w+) = [^#]*", line):
            meaning = type(tables[section]).model_fields[key[1]].description
            line = f"{key[0].strip():28}  # {meaning}"
        lines.append(line)
    return "\n".join(lines) + "\n"


REWRITERS = {ROOT / "config.toml": commented, ROOT / "docs/settings.md": page}

if __name__ == "__main__":
    for path, rewritten in REWRITERS.items():
        path.write_text(rewritten(path.read_text(encoding="utf-8")), encoding="utf-8")

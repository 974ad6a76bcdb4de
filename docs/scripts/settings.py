"""Writes each setting's help and range, from its field, into config.toml."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from shadows.settings import defaults

ROOT = Path(__file__).parents[2]
CONFIG = ROOT / "config.toml"


def sections() -> Iterator[tuple[str, BaseModel]]:
    return ((name, getattr(defaults(), name)) for name in defaults().known_keys())


def values(schema: dict[str, Any]) -> str:
    """What a field accepts, from its JSON schema."""
    if "enum" in schema:
        return ", ".join(schema["enum"])
    if schema.get("type") == "array":
        return f"each {values(schema.get('items') or schema['prefixItems'][0])}"
    if schema.get("type") not in ("integer", "number"):
        return ""
    least = f"above {schema['exclusiveMinimum']:g}," if "exclusiveMinimum" in schema else None
    most = schema.get("maximum", schema.get("exclusiveMaximum", 1) - 1)
    return (least or f"{schema['minimum']:g}") + (f" to {most:,.10g}" if most else " or more")


def help_of(table: BaseModel, key: str) -> str:
    schema = table.model_json_schema()["properties"][key]
    return str(schema["description"]) + (f" ({allowed})" if (allowed := values(schema)) else "")


def commented(config: str) -> str:
    """The keys of an inline table are explained under the last one of its kind."""
    lines, tables, section = [], dict(sections()), ""
    for line in config.splitlines():
        if heading := re.fullmatch(r"\[(\w+)\]", line):
            section = heading[1]
        if key := re.match(r"(\w+) = [^#]*", line):
            table = tables[section]
            lines.append(f"{key[0].strip():28}  # {help_of(table, key[1])}")
            inner = getattr(table, key[1])
            last = {type(value): name for name, value in table}[type(inner)]
            if isinstance(inner, BaseModel) and key[1] == last:
                lines += [f"#   {name}: {help_of(inner, name)}" for name, _ in inner]
        elif not line.startswith("#   "):
            lines.append(line)
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    CONFIG.write_text(commented(CONFIG.read_text(encoding="utf-8")), encoding="utf-8")

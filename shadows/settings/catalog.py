"""What the settings know of techniques. `shadows.techniques` fills it in as it is imported."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

from shadows.validation import Table


class Options(Table):
    """A technique's own table of settings, which users write as `[section]`."""

    section: ClassVar[str]


class Offered(Protocol):
    """The part of a technique that the settings read."""

    options: ClassVar[type[Options] | None]
    default_fit: ClassVar[str]
    floods_screen: ClassVar[bool]
    progressive: ClassVar[bool]

    @classmethod
    def map_scale(cls, settings: Any) -> float: ...


@dataclass
class Catalog:
    """The techniques by name, and which of them `auto` stands for."""

    techniques: Mapping[str, type[Offered]] = field(default_factory=dict)
    default: str = ""
    console_default: str = ""

    @property
    def sections(self) -> dict[str, type[Options]]:
        tables = (kind.options for kind in self.techniques.values())
        return {table.section: table for table in tables if table}


CATALOG = Catalog()

"""The machine that a list of passes is meant for. xbox/profile.py describes the console."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from shadows.gpu.passes import Format, Pass, Rgba


@dataclass(frozen=True)
class Profile:
    """The defaults are those of a desktop GPU."""

    defines: Mapping[str, int] = field(default_factory=lambda: {"XBOX": 0})
    formats: Mapping[Format, Format] = field(default_factory=dict)  # one it lacks → the nearest
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # a target it cannot read → another
    megabytes: float = math.inf  # of memory for targets
    tile_width: Callable[[Pass], int] = lambda step: step.size[0]  # a pass is drawn once a tile
    discarded: Rgba | None = None  # fills a target as it is bound
    blends: bool = True  # if not, an additive pass overwrites, and must discard what is not its own

    def adapted(self, step: Pass) -> Pass:
        """The pass with this machine's formats, reads and defines."""
        targets = (replace(t, format=self.formats.get(t.format, t.format)) for t in step.targets)
        other = self.stand_ins.get
        return replace(
            step,
            targets=tuple(targets),
            reads={other(key, key): other(name, name) for key, name in step.reads.items()},
            defines={**self.defines, **step.defines},
        )
